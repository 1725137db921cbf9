"""Joining the widget's modules as they are served."""

import pytest

from thinkaloud.server.linking import link

SOURCES = {
    "tools.js": "export const a = 1, b = 2;",
    "views/card.js": 'import { a } from "../tools.js";\nexport const card = a;',
    "main.js": 'import {\n a,\n b,\n} from "./tools.js";\nimport { card } from "./views/card.js";',
    "views/late.js": 'import { card } from "./card.js";\nimport("./card.js");',
}
BUNDLES = {"main.js": ("views/card.js", "main.js")}


def test_a_bundle_imports_each_outside_name_once_and_nothing_from_itself():
    assert link("main.js", SOURCES, BUNDLES).split() == (
        ["import", "{a,b}", "from", '"./tools.js";', "export", "const", "card", "=", "a;"]
    )


def test_other_modules_reach_a_member_through_its_bundle():
    assert link("views/late.js", SOURCES, BUNDLES).count('"./../main.js"') == 2


@pytest.mark.parametrize("form", ["* as all", "{ a as b }", "whole"])
def test_an_import_that_it_cannot_follow_is_refused(form):
    with pytest.raises(ValueError, match=r"odd\.js has an import"):
        link("odd.js", {"odd.js": f'import {form} from "./tools.js";'}, {})

"""The manual names what exists, and a reader can reach all of it."""

import re
from pathlib import Path

from typer.main import get_command

from thinkaloud.cli.commands import app
from thinkaloud.settings import Settings
from thinkaloud.tracking.settings import TrackerSettings

PROJECT = Path(__file__).resolve().parents[1]
README = PROJECT / "README.md"
PAGES = {page: page.read_text("utf-8") for page in (README, *PROJECT.glob("docs/*.md"))}


def links_on(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        yield ((page.parent / path).resolve() if path else page), anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links_on(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert not broken


def test_the_readme_leads_to_every_page():
    reached = {target.name for target, _ in links_on(README)}
    assert {page.name for page in PAGES} - reached == {README.name}


def test_the_variables_in_the_manual_are_the_settings():
    fields = Settings.model_fields | TrackerSettings.model_fields
    settings = {f"THINKALOUD_{n.upper()}" for n, f in fields.items() if not f.validation_alias}
    named = set(re.findall(r"THINKALOUD_[A-Z_]+", "".join(PAGES.values())))
    assert named == settings | {"THINKALOUD_BROWSER"}


def test_every_command_and_flag_in_an_example_exists():
    program, text = get_command(app), "".join(PAGES.values()).replace("\\\n", "")
    code = re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL)
    examples = re.findall(r"(?:^|[`(/]|  )thinkaloud ([a-z][^`#|\n]*)", "\n".join(code), re.M)
    assert examples
    for example in examples:
        command, words = program, example.split()
        while words and hasattr(command, "commands"):
            assert words[0] in command.commands, example
            command = command.commands[words.pop(0)]
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", example)) <= flags, example

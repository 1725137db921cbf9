"""Joins ES modules that always load together, which saves round trips and compresses better.

It understands only what the widget writes: named imports by relative path, with no renaming. The
members of a bundle share one scope, so a top-level name used twice is a syntax error.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

_STATIC_IMPORT = re.compile(r'^import \{((?:\s*\w+,)*\s*\w*\s*)\} from "(\.[^"]+)";$', re.MULTILINE)
_DYNAMIC_IMPORT = re.compile(r'\bimport\("(\.[^"]+)"\)')


def link(name: str, sources: Mapping[str, str], bundles: Mapping[str, Sequence[str]]) -> str:
    """`bundles` lists each bundle's members in the order in which they run. Any other module is
    served alone, with its imports pointing at the bundles."""
    homes = {member: bundle for bundle, members in bundles.items() for member in members}
    imported: dict[str, set[str]] = defaultdict(set)

    def address(member: str, specifier: str) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(member), specifier))
        return "./" + posixpath.relpath(homes.get(target, target), posixpath.dirname(name) or ".")

    def body_of(member: str) -> str:
        for names, specifier in _STATIC_IMPORT.findall(sources[member]):
            imported[address(member, specifier)].update(names.replace(",", " ").split())
        body = _STATIC_IMPORT.sub("", sources[member])
        if re.search(r"^import\b(?!\()", body, re.MULTILINE):
            raise ValueError(f"{member} has an import that is not by plain names")
        return _DYNAMIC_IMPORT.sub(lambda found: f'import("{address(member, found[1])}")', body)

    bodies = [body_of(member) for member in bundles.get(name, [name])]
    imported.pop(f"./{name}", None)
    imports = [
        f'import {{{",".join(sorted(names))}}} from "{at}";' for at, names in imported.items()
    ]
    return "\n".join([*imports, *bodies])

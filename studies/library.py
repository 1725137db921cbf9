"""The ready-made studies."""

from pathlib import Path

_FOLDER = Path(__file__).with_name("library")


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


def path_of(name: str) -> Path:
    """Raises LookupError, naming the choices, if there is no such study."""
    if name not in names():
        raise LookupError(f"No ready-made study is called {name!r}. Try {', '.join(names())}.")
    return _FOLDER / f"{name}.json"

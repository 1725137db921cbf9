"""Tells a transcript's format from its content, and reads it."""

from capture.importing.captions import are_captions, read_captions
from capture.importing.lines import Line, Unreadable


def read_transcript(data: bytes) -> list[Line]:
    rows = [" ".join(row.split()) for row in data.decode("utf-8-sig", "replace").splitlines()]
    if not are_captions(rows) or not (lines := read_captions(rows)):
        raise Unreadable("It holds no captions.")
    return lines

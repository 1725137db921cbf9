"""The text of a Word document, as the other readers take it: headings marked, cells tabbed."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

from capture.importing.lines import NotATranscript, Unreadable

MAX_UNPACKED_MB = 50
_MAX_ELEMENTS = 1_000_000
_BODY = re.compile(r"word/document\d?\.xml")
_HEADING_STYLE = re.compile(
    r"heading|title|titolo|titre|t[ií]?tulo|titel|berschrift|kop\d", re.IGNORECASE
)
_CHARACTERS = {"br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSPOKEN = {"del", "moveFrom", "Fallback"}
_TOO_LARGE = f"Its text unpacks to more than the limit of {MAX_UNPACKED_MB} MB. Split it."


def word_text(data: bytes) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            body = next((i for i in archive.infolist() if _BODY.fullmatch(i.filename)), None)
            if body is None:
                raise NotATranscript(
                    "It is a spreadsheet or an archive, not a Word document. "
                    "Save it as CSV or .docx, or unpack it."
                )
            # zipfile stops at the stated size, so a false one gains nothing.
            if body.file_size > MAX_UNPACKED_MB * 1_000_000:
                raise Unreadable(_TOO_LARGE)
            with archive.open(body) as xml:
                return "".join(_pieces(xml))
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, RuntimeError):
        raise Unreadable("It is a damaged Word document. Open it and save it again.") from None


def _pieces(xml: IO[bytes]) -> Iterator[str]:
    """With tracked changes accepted."""
    inside = dict.fromkeys(["tc", "pPr", *_UNSPOKEN], 0)
    for count, (event, element) in enumerate(ElementTree.iterparse(xml, ("start", "end"))):
        if count > 2 * _MAX_ELEMENTS:
            raise Unreadable(f"It has more than the limit of {_MAX_ELEMENTS:,} parts. Split it.")
        tag = element.tag.rpartition("}")[2]
        if tag in inside:
            inside[tag] += 1 if event == "start" else -1
        if event == "start":
            continue
        if not any(inside[tag] for tag in _UNSPOKEN):
            yield _piece(tag, element, in_cell=inside["tc"] > 0, in_layout=inside["pPr"] > 0)
        element.clear()


def _piece(tag: str, element: ElementTree.Element, *, in_cell: bool, in_layout: bool) -> str:
    if tag == "t":
        return element.text or ""
    if in_cell:
        return " " if tag in ("p", "br", "tab") else ""
    if tag == "pStyle":
        return "# " if any(map(_HEADING_STYLE.search, element.attrib.values())) else ""
    if tag == "tab":
        return "" if in_layout else "\t"
    return {"p": "\n\n", "tc": "\t", "tr": "\n", "tbl": "\n", **_CHARACTERS}.get(tag, "")

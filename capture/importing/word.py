"""The text of a Word document, as the other readers take it: headings marked, cells tabbed."""

import io
import re
import zipfile
import zlib
from xml.etree import ElementTree

from capture.importing.lines import NotATranscript, Unreadable

MAX_UNPACKED_MB = 50
MAX_PARTS = 1_000_000
"""Elements, and runs of text in them."""
_BODY = re.compile(r"word/document\d?\.xml")
_HEADING_STYLE = re.compile(
    r"heading|title|titolo|titre|t[ií]?tulo|titel|berschrift|kop\d", re.IGNORECASE
)
_ENDS_WITH = {"p": "\n\n", "tc": "\t", "tab": "\t", "noBreakHyphen": "-"}
_ENDS_WITH |= dict.fromkeys(("tr", "tbl", "br", "cr"), "\n")
_UNSPOKEN = {"del", "moveFrom", "Fallback"}
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, ElementTree.ParseError),
    *(EOFError, RuntimeError, ValueError, LookupError),
)
_DAMAGED = "It is a damaged Word document. Open it and save it again."
_TOO_LARGE = f"Its text unpacks to more than the limit of {MAX_UNPACKED_MB} MB. Split it."


def word_text(data: bytes) -> str:
    try:
        parser = ElementTree.XMLParser(target=_Text())
        parser.feed(_body(data))
        return str(parser.close())
    except _DAMAGE:
        raise Unreadable(_DAMAGED) from None


def _body(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        body = next((i for i in archive.infolist() if _BODY.fullmatch(i.filename)), None)
        if body is None:
            raise NotATranscript(
                "It is a spreadsheet or an archive, not a Word document. "
                "Save it as CSV or .docx, or unpack it."
            )
        # Word uses no other method, and only with these does zipfile stop at the size asked for.
        if body.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(_DAMAGED)
        if body.file_size > MAX_UNPACKED_MB * 1_000_000:
            raise Unreadable(_TOO_LARGE)
        with archive.open(body) as xml:
            return xml.read(body.file_size)


class _Text:
    """Takes the parser's events, and builds no tree. Tracked changes count as accepted."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._inside = dict.fromkeys(["t", "tc", "pPr", *_UNSPOKEN], 0)
        self._parts = 0

    def doctype(self, *declared: str | None) -> None:
        """Word writes none, and its entities could unpack to any size."""
        raise Unreadable(_DAMAGED)

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._count()
        tag = name.rpartition("}")[2]
        if tag in self._inside:
            self._inside[tag] += 1
        elif tag == "pStyle" and not self._inside["tc"]:
            self._add("# " if any(map(_HEADING_STYLE.search, attributes.values())) else "")

    def data(self, text: str) -> None:
        self._count()
        self._add(text if self._inside["t"] else "")

    def end(self, name: str) -> None:
        tag = name.rpartition("}")[2]
        if tag in self._inside:
            self._inside[tag] -= 1
        if self._inside["tc"]:
            self._add(" " if tag in ("p", "br", "tab") else "")
        elif not self._inside["pPr"]:
            self._add(_ENDS_WITH.get(tag, ""))

    def close(self) -> str:
        return "".join(self._pieces)

    def _count(self) -> None:
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise Unreadable(f"It has more than the limit of {MAX_PARTS:,} parts. Split it.")

    def _add(self, piece: str) -> None:
        if piece and not any(self._inside[tag] for tag in _UNSPOKEN):
            self._pieces.append(piece)

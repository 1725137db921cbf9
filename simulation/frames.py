"""The picture that a participant is shown."""

import base64
import hashlib
import io
from dataclasses import dataclass, field
from typing import Self

from PIL import Image

WIDTH, HEIGHT = 1280, 800
MAX_BYTES = 2_000_000
MAX_PIXELS = 4096 * 2160
MIN_SIDE = 16

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_FAINTEST_MARK = 4
_SHRINK = f"Scale it down to about {WIDTH}x{HEIGHT}, and keep it a PNG."


class BadFrame(ValueError):
    """Its message names the cause."""


class FrameTooLarge(BadFrame):
    pass


class BlankFrame(BadFrame):
    pass


@dataclass(frozen=True)
class Frame:
    """A PNG that shows something. The constructors check that, and block while they do."""

    png: bytes = field(repr=False)
    width: int
    height: int

    @classmethod
    def from_base64(cls, data: str) -> Self:
        if data.startswith("data:"):
            raise BadFrame("The image must be bare base64, without the `data:` prefix.")
        try:
            png = base64.b64decode("".join(data.split()), validate=True)
        except ValueError:
            raise BadFrame("The image is not valid base64.") from None
        return cls.from_png(png)

    @classmethod
    def from_png(cls, png: bytes) -> Self:
        if len(png) > MAX_BYTES:
            raise FrameTooLarge(f"The image has {len(png):,} bytes, over {MAX_BYTES:,}. {_SHRINK}")
        if not png.startswith(_SIGNATURE):
            kind = "a JPEG, not a PNG" if png.startswith(b"\xff\xd8") else "not a PNG"
            raise BadFrame(f"The image is {kind}. To make a frame smaller, scale it down.")
        picture = _decoded(png)
        if min(picture.size) < MIN_SIDE:
            raise BlankFrame(f"The image is {picture.width}x{picture.height}: too small to see.")
        if all(high - low < _FAINTEST_MARK for low, high in _ranges(picture)):
            raise BlankFrame(
                "The image is blank: all one colour. If it shows a WebGL canvas, capture it in a "
                "headed browser on a GPU or with --use-angle=swiftshader; canvas.toDataURL() also "
                "needs a context made with preserveDrawingBuffer: true."
            )
        return cls(png, picture.width, picture.height)

    @classmethod
    def fitted(cls, screenshot: bytes) -> Self:
        """A screenshot of any size, scaled down until it is within the limits."""
        picture = Image.open(io.BytesIO(screenshot))
        png, scale = screenshot, min(1.0, WIDTH / picture.width, HEIGHT / picture.height)
        while scale < 1 or len(png) > MAX_BYTES:
            size = round(picture.width * scale), round(picture.height * scale)
            buffer = io.BytesIO()
            picture.resize(size, Image.Resampling.LANCZOS).save(buffer, "PNG")
            png = buffer.getvalue()
            if len(png) <= MAX_BYTES:
                break
            scale *= 0.8
        return cls.from_png(png)

    @property
    def base64(self) -> str:
        return base64.b64encode(self.png).decode()

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.png).hexdigest()

    def picture(self) -> Image.Image:
        """In RGB, on white where it is transparent."""
        return _decoded(self.png)


def _decoded(png: bytes) -> Image.Image:
    # The header is read here, since Pillow warns or raises on its own for a huge size.
    if int.from_bytes(png[16:20]) * int.from_bytes(png[20:24]) > MAX_PIXELS:
        raise FrameTooLarge(f"The image has more than {MAX_PIXELS:,} pixels. {_SHRINK}")
    try:
        picture = Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise BadFrame("The PNG is damaged or cut short.") from None
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def _ranges(picture: Image.Image) -> list[tuple[int, int]]:
    levels = [[i for i, n in enumerate(band.histogram()) if n] for band in picture.split()]
    return [(used[0], used[-1]) for used in levels]

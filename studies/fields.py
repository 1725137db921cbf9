"""The kinds of value in a script, and the everyday spellings that each one forgives."""

import re
import unicodedata
from typing import Any
from urllib.parse import SplitResult, urlsplit

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import PydanticCustomError

from studies.rules import parse_rule

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,  # so that each part is built once, inside the script
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_left_out(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = cls.model_fields
        return {k: v for k, v in given.items() if v not in (None, "") or k not in known}


def choice(given: object) -> object:
    """Reads "Observe" as "observe", and "Usability debrief" as "usability_debrief"."""
    return re.sub(r"[\s-]+", "_", given.strip().lower()) if isinstance(given, str) else given


def number(given: object) -> object:
    """Pydantic would read true as 1."""
    if isinstance(given, bool):
        raise PydanticCustomError("float_type", "Input should be a valid number")
    return given


def version(given: object) -> object:
    return 2 if given in ("2", "2.0") else given


def rule(written: str) -> str:
    try:
        return str(parse_rule(written))
    except ValueError:
        raise PydanticCustomError("rule", "Input should be a url: or action: rule") from None


def web_address(written: str) -> str:
    _split(written)
    return written


def origin(written: str) -> str:
    parts = _split(written)
    if parts.path.strip("/") or parts.query or parts.fragment or "*" in (parts.hostname or ""):
        raise PydanticCustomError("origin", "Input should be an origin")
    return origin_of(written)


def origin_of(address: str) -> str:
    """Spelled as a browser sends it in the Origin header."""
    parts = _split(address)
    host = parts.hostname or ""
    host = f"[{host}]" if ":" in host else host.encode("idna").decode()
    port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def kebab(text: str) -> str:
    """Drops accents, and any letter that has no ASCII form."""
    return "-".join(re.findall("[a-z0-9]+", without_accents(text).lower()))


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _split(address: str) -> SplitResult:
    refusal = PydanticCustomError("web_address", "Input should be an http or https address")
    try:
        parts = urlsplit(address)
        has_host = bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        raise refusal from None
    # Browsers and urlsplit disagree about backslashes and white space in a host.
    is_plain = address.isprintable() and not re.search(r"[\s\\]", parts.netloc)
    if parts.scheme not in _DEFAULT_PORTS or not has_host or not is_plain:
        raise refusal
    return parts

"""What a check found."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Literal

from inference.chat import ChatFailure
from inference.interfaces import ModelUnavailable
from inference.service import ServiceError
from studies.credentials import without_credentials
from thinkaloud.errors import Failure

Status = Literal["ok", "warning", "failed"]
LIMIT_S = 90


@dataclass(frozen=True)
class Result:
    name: str
    status: Status
    detail: str
    """What happened and, unless all is well, a way forward."""
    engine: str | None = None
    fix: str | None = None
    """A line to copy."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "detail", without_credentials(self.detail))


async def attempt(name: str, engine: str | None, check: Awaitable[str]) -> Result:
    """A check says what happened, or raises an error whose message is in plain words."""
    try:
        async with asyncio.timeout(LIMIT_S):
            return Result(name, "ok", await check, engine)
    except (ChatFailure, Failure, ModelUnavailable, ServiceError) as error:
        return Result(name, "failed", str(error), engine)
    except TimeoutError:
        detail = f"No answer came in {LIMIT_S} s. Try again, and check what else it is busy with."
        return Result(name, "failed", detail, engine)

"""A language model behind the chat completions API: OpenAI, Ollama, vLLM or llama.cpp.

Replies are held to a JSON schema, which small models manage where they fail at tool calls.
"""

import asyncio
import copy
import importlib
import re
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from inference.interfaces import Account, Usage

if TYPE_CHECKING:
    from openai import APIError, AsyncOpenAI
    from openai.types import CompletionUsage

T = TypeVar("T", bound=BaseModel)

REPLY_LIMIT_S = 180
CONNECT_LIMIT_S = 5
ATTEMPTS = 3
RETRY_S = 0.5
LONGEST_WAIT_S = 30
"""A rate limit that lasts longer is reported rather than waited out."""
MAX_STREAMED_CHARS = 4000
"""A small model can go round in circles until its context is full."""

_NO_KEY = "none"
_QUOTA_CODES = {"insufficient_quota", "credit_balance_exhausted", "billing_hard_limit_reached"}
_REASONING = re.compile(r"\A\s*(?:<think>.*?(?:</think>|\Z))?\s*(?:```(?:json)?)?", re.DOTALL)


class ChatFailure(Exception):
    """The message gives the cause in plain words, and never holds a key or the model's reply."""


class Refused(ChatFailure): ...


class CutOff(ChatFailure): ...


class Malformed(ChatFailure): ...


class Unreachable(ChatFailure): ...


class RateLimited(ChatFailure):
    def __init__(self, message: str, retry_after_s: float) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class Misconfigured(ChatFailure):
    """Asking again will not help until someone changes a setting or the account."""


class BadKey(Misconfigured): ...


class EmptyQuota(Misconfigured): ...


class UnknownModel(Misconfigured): ...


class ChatModel(Protocol):
    """`instructions` are ours and the researcher's. `data` is whatever anyone else wrote."""

    @property
    def engine(self) -> str: ...

    def charged_to(self, account: Account, part: str = "chat") -> "ChatModel":
        """The same model, reporting what it uses to this account as the work of `part`."""

    async def structured(self, instructions: str, data: str, shape: type[T]) -> T: ...

    def stream(
        self, instructions: str, data: str, shape: type[BaseModel]
    ) -> AsyncGenerator[dict[str, Any], None]:
        """The fields that are complete so far, each time that there are more.

        They are unchecked until the end, which raises unless the whole reply fits the shape.
        """


@dataclass
class _Throttle:
    """When the server will take requests again. All interviews share it, as they do the limit."""

    until: float = 0


class ChatClient:
    def __init__(
        self, base_url: str | None, api_key: str | None, model: str, account: Account | None = None
    ) -> None:
        """With no `base_url` it is OpenAI's. Another server gets `api_key` and no other."""
        # The import takes a second, which must not fall in the middle of an interview.
        importlib.import_module("openai.resources.chat")
        self.engine = model
        self._base_url = base_url or None
        self._api_key = api_key
        self._account = account
        self._part = "chat"
        self._server = urlsplit(base_url).netloc.rpartition("@")[2] if base_url else "OpenAI"
        self._throttle = _Throttle()

    def charged_to(self, account: Account, part: str = "chat") -> "ChatClient":
        charged = copy.copy(self)
        charged._account, charged._part = account, part
        return charged

    async def structured(self, instructions: str, data: str, shape: type[T]) -> T:
        async with self._client() as client:
            reply = await self._request(client, instructions, data, shape)
        self._report(getattr(reply, "usage", None))
        if not getattr(reply, "choices", None):
            raise Malformed(f"{self._server} did not answer as a chat completions server does.")
        choice = reply.choices[0]
        self._check_ending(choice.finish_reason, refused=bool(choice.message.refusal))
        return self._parsed(choice.message.content or "", shape)

    async def stream(
        self, instructions: str, data: str, shape: type[BaseModel]
    ) -> AsyncGenerator[dict[str, Any], None]:
        text, ending, refused = "", None, False
        complete: dict[str, Any] = {}
        options = {"stream": True, "stream_options": {"include_usage": True}}
        async with (
            self._client() as client,
            await self._request(client, instructions, data, shape, **options) as chunks,
        ):
            with self._explained():
                async for chunk in chunks:
                    self._report(chunk.usage)
                    for choice in chunk.choices or ():
                        text += choice.delta.content or ""
                        refused |= bool(choice.delta.refusal)
                        ending = choice.finish_reason or ending
                    if len(text) > MAX_STREAMED_CHARS:
                        raise CutOff(f"{self.engine} went on without end.")
                    if (fields := _complete_fields(text)) and fields != complete:
                        yield (complete := fields)
        self._check_ending(ending, refused=refused)
        self._parsed(text, shape)

    def _client(self) -> "AsyncOpenAI":
        """One for each call, so that jobs on other threads' event loops can share this object."""
        import openai

        # Left to itself, the SDK would send any server the OpenAI account from the environment.
        private: Any = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        return openai.AsyncOpenAI(
            base_url=self._base_url,
            api_key=self._api_key or _NO_KEY,
            default_headers=private if self._base_url else None,
            timeout=openai.Timeout(REPLY_LIMIT_S, connect=CONNECT_LIMIT_S),
            max_retries=0,
        )

    async def _request(
        self,
        client: "AsyncOpenAI",
        instructions: str,
        data: str,
        shape: type[BaseModel],
        **options: Any,
    ) -> Any:
        attempt = 0
        while True:
            attempt += 1
            await self._wait_out_rate_limit()
            try:
                with self._explained():
                    return await client.chat.completions.create(
                        model=self.engine,
                        messages=[
                            {"role": "system", "content": instructions},
                            {"role": "user", "content": data},
                        ],
                        response_format=_response_format(shape),
                        **options,
                    )
            except RateLimited as limit:
                self._throttle.until = time.monotonic() + limit.retry_after_s
                if attempt == ATTEMPTS:
                    raise
            except Unreachable:
                if attempt == ATTEMPTS:
                    raise
                await asyncio.sleep(RETRY_S * (attempt - 1))

    async def _wait_out_rate_limit(self) -> None:
        wait_s = self._throttle.until - time.monotonic()
        if wait_s > LONGEST_WAIT_S:
            raise self._rate_limited(wait_s)
        if wait_s > 0:
            await asyncio.sleep(wait_s)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        import httpx2
        import openai

        try:
            yield
        except (openai.APITimeoutError, httpx2.TimeoutException):
            raise ChatFailure(f"{self._server} did not answer in time.") from None
        except (openai.APIConnectionError, httpx2.HTTPError):
            raise Unreachable(f"{self._server} cannot be reached. Check its address.") from None
        except openai.APIError as error:
            raise self._failure(error) from None
        except ValueError:
            raise Malformed(f"{self._server} sent something that is not JSON.") from None

    def _failure(self, error: "APIError") -> ChatFailure:
        server, codes = self._server, {str(error.code), str(error.type)}
        response = getattr(error, "response", None)  # There is none for an error in mid-stream.
        status = 500 if response is None else response.status_code
        if codes & _QUOTA_CODES:
            return EmptyQuota(f"The account at {server} has no credit left. Check its billing.")
        if "model_not_found" in codes or status == 404:
            return UnknownModel(
                f"{server} has no model named {self.engine}. It may be retired, misspelt or not "
                "yet downloaded, or the server's address may lack its /v1."
            )
        if status in (401, 403):
            return BadKey(f"{server} did not accept the API key. Check that it is set and valid.")
        if response is not None and status == 429:
            return self._rate_limited(_retry_after_s(response.headers.get("retry-after")))
        if status >= 500:
            return Unreachable(f"{server} is out of order or still loading its model.")
        said = error.body.get("message") if isinstance(error.body, dict) else error.body
        return ChatFailure(f"{server} turned the request down: {str(said)[:200]}")

    def _rate_limited(self, wait_s: float) -> RateLimited:
        return RateLimited(f"{self._server} is limiting requests for {wait_s:.0f} s.", wait_s)

    def _check_ending(self, reason: str | None, *, refused: bool) -> None:
        if refused or reason == "content_filter":
            raise Refused(f"{self.engine} refused to answer.")
        if reason == "length":
            raise CutOff(f"{self.engine} was cut off. Its context window may be too small.")

    def _parsed(self, text: str, shape: type[T]) -> T:
        try:
            return shape.model_validate_json(_bare(text))
        except ValidationError:
            raise Malformed(f"{self.engine} did not keep to the JSON schema.") from None

    def _report(self, usage: "CompletionUsage | None") -> None:
        if usage is not None and self._account is not None:
            tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0)
            self._account.used(Usage(self._part, self.engine, *tokens))


def _response_format(shape: type[BaseModel]) -> Any:
    import openai

    # The SDK's one public way to a schema that OpenAI's strict mode accepts.
    schema = openai.pydantic_function_tool(shape)["function"]["parameters"]
    return {
        "type": "json_schema",
        "json_schema": {"name": "reply", "schema": schema, "strict": True},
    }


def _bare(text: str) -> str:
    """The JSON without the reasoning or code fence that some local models put around it."""
    return _REASONING.sub("", text).rstrip().removesuffix("```")


def _complete_fields(text: str) -> dict[str, Any]:
    try:
        fields = from_json(_bare(text), allow_partial=True)
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}


def _retry_after_s(header: str | None) -> float:
    return float(header) if header and re.fullmatch(r"\d{1,6}(\.\d+)?", header) else 2 * RETRY_S

"""Blobs in S3, or in any service that speaks its protocol."""

import errno
import os
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from obstore.exceptions import BaseError, NotFoundError
from obstore.store import S3Store

from thinkaloud.errors import BadInput
from thinkaloud.store.outages import BucketFailed

if TYPE_CHECKING:
    from obstore.store import RetryConfig, S3Config

T = TypeVar("T")
R = TypeVar("R")

REQUESTS_AT_ONCE = 16
_PARTS_AT_ONCE = 4
_RETRIES: "RetryConfig" = {"max_retries": 3, "retry_timeout": timedelta(seconds=10)}


class BucketBlobs:
    def __init__(self, url: str, scratch: Path) -> None:
        self.place = url
        self._scratch = scratch
        config = _endpoint()
        plain = config.get("endpoint", "").startswith("http:")
        with self._asking():
            self._bucket = S3Store.from_url(
                url,
                config=config,
                client_options={"allow_http": plain, "connect_timeout": "5s", "timeout": "30s"},
                retry_config=_RETRIES,
            )

    def put(self, key: str, content: bytes) -> None:
        with self._asking():
            self._bucket.put(key, content)

    @contextmanager
    def writing(self, key: str) -> Iterator[BinaryIO]:
        with self._nameless_file() as file:
            yield file
            file.seek(0)
            with self._asking():
                self._bucket.put(key, file, max_concurrency=_PARTS_AT_ONCE)

    def get(self, key: str, start: int = 0, end: int | None = None) -> bytes:
        with self._asking():
            if end is not None:
                return self._bucket.get_range(key, start=start, end=end).to_bytes()
            return self._bucket.get(key).bytes().to_bytes()[start:]

    def open(self, key: str) -> BinaryIO:
        with ExitStack() as unless_whole, self._asking():
            file = unless_whole.enter_context(self._nameless_file())
            file.writelines(self._bucket.get(key).stream())
            file.seek(0)
            unless_whole.pop_all()
            return file

    def size(self, key: str) -> int | None:
        with suppress(FileNotFoundError), self._asking():
            return self._bucket.head(key)["size"]
        return None

    def sizes(self, folder: str) -> dict[str, int]:
        with self._asking():
            pages = self._bucket.list(folder, chunk_size=1000)
            return dict(sorted((each["path"], each["size"]) for page in pages for each in page))

    def holds_any(self, folder: str) -> bool:
        parent = folder.rpartition("/")[0]
        with self._asking():
            # This answer is a few lines, where the folder's own has a thousand keys.
            # Some servers go on naming a folder for a while after it has been erased.
            if parent:
                return folder in self._bucket.list_with_delimiter(parent)["common_prefixes"]
            return any(self._bucket.list(folder, chunk_size=1))

    def erase_folder(self, folder: str) -> None:
        self._erase_all(list(self.sizes(folder)))

    def erase_named(self, stem: str) -> None:
        with self._asking():
            beside = self._bucket.list_with_delimiter(stem.rpartition("/")[0])["objects"]
        self._erase_all([each["path"] for each in beside if each["path"].startswith(f"{stem}.")])

    def erase(self, key: str) -> None:
        self._erase_all([key])

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        ahead: deque[Future[R]] = deque()
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            for item in items:
                ahead.append(pool.submit(work, item))
                if len(ahead) == REQUESTS_AT_ONCE:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()

    def _erase_all(self, keys: list[str]) -> None:
        if keys:
            with self._asking():
                self._bucket.delete(keys)

    def _nameless_file(self) -> BinaryIO:
        """So that a node keeps nothing that an erasure on another would miss."""
        return tempfile.TemporaryFile(dir=self._scratch)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, NotFoundError) as error:
            if "NoSuchBucket" in str(error):
                raise BucketFailed(self.place, "there is no such bucket") from None
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)) from None
        except BaseError as error:
            raise BucketFailed(self.place, _cause(str(error))) from None


def _endpoint() -> "S3Config":
    """The client reads the other `AWS_*` variables itself."""
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    if not endpoint:
        return {}
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/\S*)?", endpoint):
        raise BadInput("Write AWS_ENDPOINT_URL in full, such as https://s3.example.com.")
    if not (os.environ.get("AWS_ACCESS_KEY_ID") and os.environ.get("AWS_SECRET_ACCESS_KEY")):
        # The client would ask for an AWS role, which is no use elsewhere, and be slow to fail.
        raise BadInput("With AWS_ENDPOINT_URL, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    return {"endpoint": endpoint.rstrip("/")}


def _cause(message: str) -> str:
    """The client's message runs to many lines, and can hold a request's signature."""
    if code := re.search(r"<Code>(\w+)</Code>", message):
        return f"it answered {code[1]}"
    if status := re.search(r"status code: (\d{3}[\w ]*)", message):
        return f"it answered {status[1].strip()}"
    if re.search(r"HTTP error|error sending request", message):
        return "it cannot be reached"
    return message.partition("\n")[0].rstrip(".")

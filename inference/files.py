"""Where models live on disk, and how they get there."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from inference.interfaces import ModelUnavailable

_SETTING = "--models DIR (or THINKALOUD_MODELS)"

log = logging.getLogger(__name__)


class ModelFiles:
    """A folder of models, laid out as `<owner>/<name>/<file>` like their Hugging Face names.

    A file appears under its final name only when it is whole, so its presence is all that needs
    checking, and a start with everything present never touches the network.
    """

    def __init__(self, folder: Path | None = None) -> None:
        default = platformdirs.user_cache_path("thinkaloud", appauthor=False) / "models"
        self.folder = folder.expanduser() if folder else default

    def fetch(self, repository: str, filename: str) -> Path:
        """Blocks while downloading, with a line in the log and, on a terminal, a progress bar."""
        path = self.folder / repository / filename
        if not path.is_file():
            with self._writing(f"{repository}/{filename}"):
                if not path.is_file():
                    _download(repository, filename, self.folder / repository)
        return path

    def derive(self, name: str, build: Callable[[Path], None]) -> Path:
        """A folder made from other files: `build` fills it the first time that it is asked for."""
        path = self.folder / "derived" / name
        if not path.is_dir():
            with self._writing(name):
                if not path.is_dir():
                    _build_whole(path, build)
        return path

    @contextmanager
    def _writing(self, name: str) -> Iterator[None]:
        from filelock import FileLock

        locks = self.folder / ".locks"
        try:
            locks.mkdir(parents=True, exist_ok=True)
            with FileLock(locks / name.replace("/", "--")):
                yield
        except OSError as error:
            raise ModelUnavailable(
                f"Could not save {name} in {self.folder}: {error.strerror or error}. "
                f"Name a writable folder with free space using {_SETTING}."
            ) from error


@contextmanager
def loading(path: Path) -> Iterator[None]:
    """Reports a damaged model in one way, whichever exception its library chooses for that."""
    try:
        yield
    except Exception as error:
        raise ModelUnavailable(
            f"Could not load the model in {path}: {_first_line(error)}. Delete that folder to have "
            f"it made afresh, or name another using {_SETTING}."
        ) from error


def _build_whole(path: Path, build: Callable[[Path], None]) -> None:
    partial = path.with_name(f"{path.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # left by a process that was killed
    partial.mkdir(parents=True)
    try:
        build(partial)
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _download(repository: str, filename: str, destination: Path) -> None:
    import huggingface_hub as hub
    from huggingface_hub import constants

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # we report failures ourselves
    try:
        # The download retries an unreachable host for half a minute. This asks once.
        url = hub.hf_hub_url(repository, filename)
        hub.get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        log.info("Downloading %s of %s to %s", filename, repository, destination)
        hub.hf_hub_download(repository, filename, local_dir=destination)
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise  # the disk's fault, not the network's
        raise ModelUnavailable(
            f"Could not download {filename} of {repository} from {constants.ENDPOINT}: "
            f"{_first_line(error)}. Check the connection and try again. To work offline, put the "
            f"file at {destination / filename}, or copy the models folder from another machine "
            f"and name it using {_SETTING}."
        ) from error


def _first_line(error: Exception) -> str:
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__

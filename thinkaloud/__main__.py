"""The program's entry, which sets the interpreter up before anything large is imported."""

import atexit
import gc
import os


def main() -> None:
    # Imports make many objects and little garbage, and the last collection frees nothing useful.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    atexit.register(gc.disable)
    # A pydantic plug-in would see participants' words, and looking for one reads every package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # NumPy's work here is small, and its idle threads spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from thinkaloud import cli

    cli.main()


if __name__ == "__main__":
    main()

"""Starts the real program as a process of its own, forked from one that has its imports loaded."""

import multiprocessing
import os
import sys

_SLOW_IMPORTS = [
    __name__,
    "thinkaloud.cli.session",
    "onnx",
    "onnxruntime",
    "openai.resources",
    "openai.resources.realtime",
    "extraction.trackers.github",
]


def launch(arguments, environment, log):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_SLOW_IMPORTS)
    process = context.Process(target=_run, args=(arguments, environment, log), daemon=True)
    process.start()
    return process


def _run(arguments, environment, log):
    from thinkaloud.__main__ import main

    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(output, stream)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["thinkaloud", *arguments]
    main()

"""How long the quick commands take, from process start to exit."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from studies import library
from tests.support.app import environment

RUNS = 15


def main():
    program = Path(sys.executable).with_name("thinkaloud")
    for arguments in (["--help"], ["validate", library.path_of("checkout")]):
        seconds = []
        for _ in range(RUNS):
            start = time.perf_counter()
            subprocess.run(
                [program, *arguments], check=True, capture_output=True, env=environment()
            )
            seconds.append(time.perf_counter() - start)
        median, slowest = statistics.median(seconds), max(seconds)
        print(f"thinkaloud {arguments[0]}: median {median:.2f} s, slowest {slowest:.2f} s")


if __name__ == "__main__":
    main()

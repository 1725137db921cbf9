"""Fuzzes the script, wire and action parsers, and prints a seed for each distinct fault.

Usage: python -m benchmarks.fuzz [CPU_SECONDS_EACH] [FIRST_SEED]
"""

import itertools
import sys
import time
import traceback

from tests.support.embeddings import encoder
from tests.support.fuzzing import TARGETS, fuzz

SLOW_S = 2


def main(seconds=60, first_seed=0):
    encoder()
    faults = {}
    for target in TARGETS:
        began_s, taken = time.process_time(), 0
        for seed in itertools.count(first_seed):
            if (start_s := time.process_time()) - began_s > seconds or seed > first_seed + 10**4:
                break
            try:
                taken += fuzz(target, seed)
            except Exception as error:
                where = traceback.extract_tb(error.__traceback__)[-1]
                faults.setdefault(f"{target}: {type(error).__name__} at {where}", seed)
            if time.process_time() - start_s > SLOW_S:
                faults[f"{target}: slow, {time.process_time() - start_s:.1f} s"] = seed
        print(f"{target}: {seed - first_seed} inputs, {taken} taken", flush=True)
    for fault, seed in faults.items():
        print(f"seed {seed}, {fault}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

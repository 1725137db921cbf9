"""Holds many realtime interviews on one server, through tasks and debriefs, and reports by minute.

Usage: python -m benchmarks.soak --interviews 200 --minutes 20
That run records 8 GB of audio in the temporary folder, and removes it at the end.
"""

import argparse
import asyncio
import math
import time
from collections import Counter
from contextlib import suppress

import numpy as np
import uvloop

from benchmarks.load.callers import Participant, Tally
from benchmarks.load.rig import Meter, audit, calling, percentile, thinkaloud_serving
from tests.support.quick_openai import quick_openai

QUESTIONS = 4
SHORTEST_ROUND_S = 75
WARM_MINUTES = 3
"""Until everyone has been through a whole round."""


def study_of(rounds):
    segments = []
    for n in range(rounds):
        task = {"instruction": "Order a lamp.", "advance_when": "url:/done"}
        segments += [
            {"id": f"intro-{n}", "mode": "speak", "speak_text": "Here is your next task."},
            {"id": f"task-{n}", "mode": "observe", **task},
            {"id": f"debrief-{n}", "mode": "talk", "talk": {"research_mode": "usability_debrief"}},
        ]
    goal = {"id": "friction", "description": "Learn where people get stuck while ordering."}
    return {"goals": [goal], "segments": segments}


def describe_times(tally, since=(0, 0)):
    added, advanced = tally.added_ms[since[0] :], tally.advance_ms[since[1] :]
    return (
        f"added delay p50 {percentile(added, 50):.1f} ms, p95 {percentile(added, 95):.1f} ms "
        f"(n={len(added)}); advancement p50 {percentile(advanced, 50):.1f} ms, "
        f"p99 {percentile(advanced, 99):.1f} ms (n={len(advanced)})"
    )


async def watch(meter, tally, minutes, readings):
    for minute in range(math.ceil(minutes)):
        since = len(tally.added_ms), len(tally.advance_ms)
        known_errors = len(tally.errors)
        await asyncio.sleep(60 * min(1, minutes - minute))
        cores, megabytes = meter.cores(), await meter.megabytes()
        readings.append((cores, megabytes))
        print(
            f"Minute {minute + 1:2}: {cores:.2f} cores, {megabytes:.0f} MB, "
            f"{len(tally.errors)} errors; {describe_times(tally, since)}",
            flush=True,
        )
        list_errors(tally.errors[known_errors:])


def summarize(tally, readings):
    print(f"\nIn all: {describe_times(tally)}")
    print("Aims: added delay under 20 ms at p95, advancement under 50 ms at p99")
    if readings:
        cores, megabytes = zip(*readings, strict=True)
        print(f"CPU: {np.mean(cores):.2f} cores. Memory: {megabytes[-1]:.0f} MB at the end")
        if len(warm := megabytes[WARM_MINUTES - 1 :]) > 1:
            slope = np.polyfit(range(len(warm)), warm, 1)[0]
            print(f"Memory from minute {WARM_MINUTES}: {warm[0]:.0f} MB, {slope:+.2f} MB a minute")


def list_errors(errors):
    for error, count in Counter(errors).most_common(10):
        print(f"  {count} x {error}", flush=True)


async def hold(server, options, tally, readings):
    callers = [Participant(server.url, server.handle, tally) for _ in range(options.interviews)]
    print(f"{len(callers)} participants join over {options.joining_s:g} s.", flush=True)
    async with calling(callers, options.joining_s):
        print(f"While they joined: {describe_times(tally)}", flush=True)
        tally.clear_times()
        began_s, own_s = time.monotonic(), time.process_time()
        await watch(Meter(server.process.pid), tally, options.minutes, readings)
        own_cores = (time.process_time() - own_s) / (time.monotonic() - began_s)
        print(f"The callers and the stand-in used {own_cores:.2f} cores.")


async def soak(options):
    tally, readings = Tally(), []
    study = study_of(1 + math.ceil((options.joining_s + 60 * options.minutes) / SHORTEST_ROUND_S))
    async with quick_openai(QUESTIONS) as openai_url:
        with thinkaloud_serving(study, openai_url) as server:
            with suppress(asyncio.CancelledError):  # Ctrl-C still gives the figures so far.
                await hold(server, options, tally, readings)
            server.kill()
            summarize(tally, readings)
            audio_s, faults = audit(server)
            print(f"Audio stored: {audio_s / 60:.0f} minutes")
            print(f"Errors, fallbacks and gaps: {len(tally.errors + faults)}", flush=True)
            list_errors(tally.errors + faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--interviews", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--joining-s", type=float, default=61, help="how long they take to arrive")
    uvloop.run(soak(parser.parse_args()))


if __name__ == "__main__":
    main()

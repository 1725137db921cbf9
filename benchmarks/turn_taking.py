"""How often the listener ends a turn in a mid-sentence pause, and how soon after a whole answer.

Pauses are played with audio time standing still while the models work, so a slow machine cannot
hide a turn that ends too early. The end of a whole answer is played in real time.
"""

import argparse
import asyncio
import math
import random
import statistics
import time
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from benchmarks.answers import Answers, Speech
from benchmarks.listening import FRAME_MS, Delivery, Session, read_wav, recordings
from capture.hearing import TurnEnded
from inference.files import ModelFiles
from inference.interfaces import MICROPHONE_BYTES_PER_MS, Transcriber
from inference.whisper import WhisperTranscriber, default_model

SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS = 300, 2_000
PAUSES_PER_ANSWER = 2
PACED_SPEECH_MS = 1_000


def turn_ends(session: Session) -> list[Delivery]:
    return [d for d in session.deliveries if isinstance(d.hearing, TurnEnded)]


async def time_turn_ends(fragments: Iterable[Speech], ears: Transcriber) -> list[float]:
    """How many milliseconds into the pause after each fragment its turn was ended, if ever."""
    ends_ms = []
    for fragment in fragments:
        session = Session(ears, conversing=True)
        await session.play(fragment.followed_by_silence(LONGEST_PAUSE_MS))
        await session.listener.aclose()
        ends = turn_ends(session)
        ends_ms.append(ends[0].audio_ms - fragment.end_ms if ends else math.inf)
    return ends_ms


async def measure_pauses(answers: Answers, ears: Transcriber) -> None:
    cuts: dict[str, list[tuple[bool, bool]]] = {}
    for kind, fragments in (("spliced", answers.spliced), ("trailing", answers.trailing)):
        lengths = random.Random(0)
        cuts[kind] = [
            (end_ms <= lengths.randint(SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS), end_ms < math.inf)
            for end_ms in await time_turn_ends(fragments(PAUSES_PER_ANSWER), ears)
        ]
    cuts["all"] = cuts["spliced"] + cuts["trailing"]
    for kind, verdicts in cuts.items():
        cut, cut_if_longest = map(sum, zip(*verdicts, strict=True))
        total = len(verdicts)
        print(
            f"{kind} pauses of 0.3 to 2 s cut into: {cut / total:.1%} ({cut} of {total}); "
            f"if each lasted 2 s: {cut_if_longest / total:.1%}"
        )


async def measure_delay(answers: Iterable[Speech], ears: Transcriber) -> None:
    text_s, turn_s = [], []
    for answer in answers:
        session = Session(ears, conversing=True)
        pcm = answer.followed_by_silence(10_000)
        rushed_ms = max(0, answer.end_ms - PACED_SPEECH_MS) // FRAME_MS * FRAME_MS
        await session.play(pcm[: rushed_ms * MICROPHONE_BYTES_PER_MS])
        spoken_s = time.monotonic() + (answer.end_ms - rushed_ms) / 1000
        await session.play(pcm[rushed_ms * MICROPHONE_BYTES_PER_MS :], real_time=True)
        await session.listener.aclose()
        if not turn_ends(session):
            raise SystemExit(f"The turn never ended after: {answer.text}")
        *_, heard, ended = session.deliveries
        text_s.append(heard.clock_s - spoken_s)
        turn_s.append(ended.clock_s - spoken_s)
    for label, delays_s in (("its text", text_s), ("the end of the turn", turn_s)):
        print(
            f"end of a whole answer to {label}: median {statistics.median(delays_s):.2f} s, "
            f"90th percentile {statistics.quantiles(delays_s, n=10)[-1]:.2f} s "
            f"({len(delays_s)} answers)"
        )


async def measure_recordings(folder: Path, ears: Transcriber) -> None:
    """Nothing says which of these pauses are in mid-sentence, so each is shown."""
    verdicts = []
    for path in recordings(folder):
        session = Session(ears, conversing=True)
        await session.play(read_wav(path))
        await session.listener.drain()
        for before, after in pairwise(session.heard):
            pause_ms = after.start_ms - before.end_ms
            if SHORTEST_PAUSE_MS <= pause_ms <= LONGEST_PAUSE_MS:
                ends_ms = [end.audio_ms for end in turn_ends(session)]
                verdicts.append(any(before.end_ms < t_ms < after.end_ms for t_ms in ends_ms))
                verdict = "turn ended" if verdicts[-1] else "waited"
                print(f"  {verdict}: …{before.text[-35:]} [{pause_ms} ms] {after.text[:25]}…")
    print(f"recorded pauses of any kind that ended the turn: {sum(verdicts)} of {len(verdicts)}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="real English speech, as .wav files")
    parser.add_argument("--answers", choices=("held-out", "tuning"), default="held-out")
    parser.add_argument("--models", type=Path, help="the folder that models are kept in")
    options = parser.parse_args()
    files = ModelFiles(options.models)
    ears = WhisperTranscriber.load(files, default_model("en"))
    answers = Answers(files, options.answers)
    if options.folder:
        await measure_recordings(options.folder, ears)
    await measure_delay(answers.complete(), ears)
    await measure_pauses(answers, ears)


if __name__ == "__main__":
    asyncio.run(main())

"""Word error rate through the real listener, on English .wav files with their text in .lab files.

Both texts are lower-cased and lose their punctuation, apart from apostrophes. Nothing else is
normalised. The second figure also drops the fillers "uh" and "um", which Whisper seldom writes.
"""

import argparse
import asyncio
import re
import time
from pathlib import Path

from benchmarks.listening import Session, read_wav, recordings
from inference.files import ModelFiles
from inference.whisper import WhisperTranscriber, default_model


def words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower().replace("’", "'"))


def word_errors(reference: list[str], heard: list[str]) -> int:
    row = list(range(len(heard) + 1))
    for index, expected in enumerate(reference, 1):
        previous, row = row, [index]
        for column, word in enumerate(heard):
            row.append(
                min(previous[column] + (word != expected), previous[column + 1] + 1, row[-1] + 1)
            )
    return row[-1]


async def measure(folder: Path, transcriber: WhisperTranscriber) -> None:
    pairs, audio_s, began_s = [], 0.0, time.monotonic()
    for path in recordings(folder):
        session = Session(transcriber, conversing=False)
        await session.play(read_wav(path))
        await session.listener.drain()
        audio_s += session.fed_ms / 1000
        heard = " ".join(utterance.text for utterance in session.heard)
        pairs.append((words(path.with_suffix(".lab").read_text("utf-8-sig")), words(heard)))
    print(f"model: {transcriber.engine}")
    print(f"time per second of audio: {(time.monotonic() - began_s) / audio_s:.2f} s")
    for label, ignored in (("word error rate", ()), ("without fillers", ("uh", "um"))):
        kept = [[[word for word in text if word not in ignored] for text in pair] for pair in pairs]
        errors = sum(word_errors(reference, heard) for reference, heard in kept)
        total = sum(len(reference) for reference, _ in kept)
        print(f"{label}: {errors / total:.1%} ({errors} errors in {total} words)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=default_model("en"))
    parser.add_argument("--models", type=Path, help="the folder that models are kept in")
    options = parser.parse_args()
    transcriber = WhisperTranscriber.load(ModelFiles(options.models), options.model)
    asyncio.run(measure(options.folder, transcriber))


if __name__ == "__main__":
    main()

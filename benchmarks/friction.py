"""Friction found by `thinkaloud extract`, against cues that people coded as usability problems.

The folder holds NAME.vtt files, and problems.json, which maps each NAME to its coded cues' numbers,
from 1. A cue is flagged when a friction card's main quote touches it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from extraction.cards import FRICTION
from tests.support.app import environment


def extract(files):
    program = Path(sys.executable).with_name("thinkaloud")
    with tempfile.TemporaryDirectory() as data:
        command = [program, "extract", *files, "--json", "--local", "--data", data]
        done = subprocess.run(command, check=True, capture_output=True, env=environment())
    return json.loads(done.stdout)["interviews"]


def cue_starts_ms(file):
    starts = []
    for line in file.read_text(encoding="utf-8").splitlines():
        if "-->" in line:
            hours, minutes, seconds = map(float, line.split()[0].split(":"))
            starts.append(round((hours * 3600 + minutes * 60 + seconds) * 1000))
    return starts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    problems = json.loads((folder / "problems.json").read_bytes())
    files = sorted(folder.glob("*.vtt"))
    flagged, coded, invented = set(), set(), 0
    for file, interview in zip(files, extract(files), strict=True):
        starts = cue_starts_ms(file)
        coded |= {(file, starts[number - 1]) for number in problems[file.stem]}
        utterances = {said["id"]: said for said in interview["utterances"]}
        for card in interview["evidence"]:
            if card["quote"]:
                said = utterances[card["utterance_id"]]
                invented += card["quote"] not in said["text"]
                if card["signal_type"] in FRICTION:
                    flagged.add((file, said["start_ms"]))
    hits = len(flagged & coded)
    print(f"{len(coded)} coded cues, {len(flagged)} flagged, {invented} invented quotes")
    print(f"precision {hits / max(len(flagged), 1):.3f}, recall {hits / len(coded):.3f}")
    print(f"F1 {2 * hits / (len(flagged) + len(coded)):.3f}")


if __name__ == "__main__":
    main()

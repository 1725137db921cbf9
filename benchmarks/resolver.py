"""How often the keyless resolver maps an intent to the right action and arguments, or to none.

    python -m benchmarks.resolver [tuning | held-out | FILE] [--show]

The intents are model-labelled. In a data file, `@ name` starts an environment and `? text` gives
its guidance. `+ name | description | parameters | hint` declares an action, where a parameter is
`size=S/M/L`, or `text` for a free string. Any other line is `intent => action argument=value`,
with `no_match` or `none_needed` in the place of an action.
"""

import argparse
import asyncio
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from simulation.actions import Action
from simulation.resolver import KeylessResolver
from tests.support.embeddings import encoder

DATA = Path(__file__).with_name("data")
NO_ACTION = ("no_match", "none_needed")


@dataclass(frozen=True)
class Case:
    intent: str
    actions: list[Action]
    guidance: str
    outcome: str
    arguments: dict[str, str]


def declared(line: str) -> Action:
    name, description, parameters, hint = [*map(str.strip, line.split("|")), "", ""][:4]
    properties = {
        key: {"enum": options.split("/")} if options else {"type": "string"}
        for key, _, options in (each.partition("=") for each in shlex.split(parameters))
    }
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return Action(
        name=name,
        description=description,
        parameters=schema if properties else {},
        resolver_hint=hint or None,
    )


def cases_in(path: Path) -> Iterator[Case]:
    actions, guidance = [], ""
    for line in filter(None, path.read_text("utf-8").splitlines()):
        match line[0]:
            case "@":
                actions, guidance = [], ""
            case "?":
                guidance = line[2:]
            case "+":
                actions.append(declared(line[2:]))
            case _:
                intent, expected = line.split(" => ")
                outcome, *arguments = shlex.split(expected)
                values = dict(argument.split("=", 1) for argument in arguments)
                yield Case(intent, actions, guidance, outcome, values)


async def measure(path: Path, show: bool) -> None:
    resolver = KeylessResolver(encoder())
    right, total = Counter(), Counter()
    for case in cases_in(path):
        match = await resolver.resolve(case.intent, case.actions, case.guidance)
        got = (match.action_name or match.resolution, dict(match.arguments))
        kind = case.outcome if case.outcome in NO_ACTION else "matched"
        total[kind] += 1
        right[kind] += got == (case.outcome, case.arguments)
        if show and got != (case.outcome, case.arguments):
            print(f"{case.intent!r}: {got}, not {case.outcome} {case.arguments or ''}")
    for kind in total:
        print(f"{kind:12} {right[kind]} of {total[kind]}")
    print(f"{'all':12} {right.total()} of {total.total()}: {right.total() / total.total():.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", nargs="?", default="held-out")
    parser.add_argument("--show", action="store_true", help="list the mistakes")
    options = parser.parse_args()
    ours = DATA / f"intents-{options.set}.txt"
    asyncio.run(measure(ours if ours.exists() else Path(options.set), options.show))

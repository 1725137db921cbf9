"""Sends a rehearsal's participants through its script, one after another."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from simulation.chromium import NoBrowserError, launched
from simulation.frames import Frame
from simulation.personas import personas
from simulation.rehearsal_review import Run
from simulation.turns import DEFAULT_MAX_TURNS, Decision
from studies.script import Script
from thinkaloud.erasure import unless_erased
from thinkaloud.errors import Failure
from thinkaloud.store import Store

if TYPE_CHECKING:
    from thinkaloud.rehearsal.casting import Cast

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    script: Script
    url: str
    count: int
    seed: int = 0
    max_turns: int = DEFAULT_MAX_TURNS
    headed: bool = False
    software_webgl: bool = False


@dataclass(frozen=True)
class Audience:
    tell: Callable[[str], None] = lambda line: None
    """Gets a line of progress for each step."""
    kept: Callable[[str], object] = lambda interview_id: None
    """Gets each interview once it is stored, and awaits extraction."""


async def _rehearse(
    store: Store, rehearsal_id: str, plan: Plan, cast: "Cast", audience: Audience
) -> None:
    try:
        from simulation import web
        from thinkaloud.rehearsal.sitting import Sitting, in_plain_words
    except ImportError:
        async with launched():  # It says how to install Playwright, if that is what is missing.
            raise

    def on_step(who: str, decision: Decision) -> None:
        line = f"{who}: {decision.comment or decision.intent or decision.status}"
        store.rehearsals.update(rehearsal_id, activity=line)
        audience.tell(line)

    kept, problem = 0, None
    async with web.browser(headed=plan.headed, software_webgl=plan.software_webgl) as browser:
        for number, persona in enumerate(personas(plan.count, plan.seed), 1):
            who = f"{persona.name} ({number} of {plan.count})"
            sitting = Sitting(plan.script, persona, cast, plan.max_turns, partial(on_step, who))
            try:
                async with await web.new_page(browser) as page:
                    run = await sitting.run(page, plan.url)
            except Exception as error:  # The interview was never ended, so it cannot be kept.
                problem = in_plain_words(error)
                log.warning("%s was left out. %s", who, problem)
                store.rehearsals.update(rehearsal_id, problem=f"{who} was left out. {problem}")
                continue
            if sitting.met_mishap and not sitting.frames and not kept:
                raise Failure(run.trace.problem)
            await asyncio.to_thread(_keep, store, rehearsal_id, run, sitting.frames)
            audience.kept(run.record.id)
            kept += 1
    if not kept:
        raise Failure(problem)


def run_rehearsal(
    store: Store, rehearsal_id: str, plan: Plan, cast: "Cast", audience: Audience
) -> None:
    try:
        asyncio.run(_rehearse(store, rehearsal_id, plan, cast, audience))
    except NoBrowserError as error:
        raise Failure(str(error)) from None


def _keep(store: Store, rehearsal_id: str, run: Run, frames: Sequence[Frame]) -> None:
    record = run.record
    study = store.studies.get(record.study or "")
    revision = study.revision if study and study.script == record.script else None
    store.interviews.create(record, revision, None)
    with unless_erased(store, record.id):
        for number, frame in enumerate(frames):
            store.frames.put(record.id, number, frame.png)
        store.rehearsals.add_trace(rehearsal_id, record.id, run.trace)

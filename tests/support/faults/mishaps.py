"""The faults. Each befalls a trial, and returns once it is over."""

import asyncio
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, dataclass

import aiohttp

from tests.support.client import enrol
from tests.support.faults.participant import STUDY
from thinkaloud.store import DATABASE_NAME

DISK_BYTES = 4 * 2**30
"""It takes memory only for what it holds. Nobody is admitted to a disk that is nearly full."""


@dataclass(frozen=True)
class Kill:
    victim: str
    in_job: bool
    in_send: bool


@dataclass(frozen=True)
class Acknowledged:
    """Of what was sent during a fault, before it was over."""

    events: int
    frames: int


@dataclass(frozen=True)
class Bystanders:
    reconnections: int
    longest_wait_ms: int
    """For an event's acknowledgement."""


async def kill(trial, victim, aim):
    """SIGKILL for the `server`, its `worker` or `both`, at a random moment of `anything`, of a
    `job` or of a `send`. Returns what was really under way."""
    installation = trial.installation
    trial.invite_more()
    await {"anything": _a_while, "job": _into_a_job, "send": _into_a_send}[aim](trial)
    in_job, in_send = installation.is_in_job(), trial.tracker.creating.is_set()
    if victim != "server":
        await asyncio.to_thread(installation.kill_worker)  # Finding it would stall the clients.
        installation.forget_jobs()
    if victim != "worker":
        await installation.end()
        await installation.start()
    return Kill(victim, in_job, in_send and victim != "worker")


async def _a_while(trial):
    await asyncio.sleep(trial.random.uniform(0, 2))


async def _into_a_job(trial):
    await trial.until(trial.installation.is_in_job)
    await asyncio.sleep(trial.random.uniform(0, 0.8))


async def _into_a_send(trial):
    """The issue may be made before the kill, after it, or only once the next server is up."""
    tracker, random = trial.tracker, trial.random
    while not (finding := await trial.researcher.new_finding()):  # noqa: ASYNC110
        await asyncio.sleep(0.3)
    await trial.until(lambda: not tracker.creating.is_set())
    tracker.before_s, tracker.after_s = random.choice((0, 0.2, 1.5)), 0.3
    sent = len(tracker.issues)
    trial.alongside(trial.researcher.send(finding))
    await trial.until(lambda: tracker.creating.is_set() or len(tracker.issues) > sent)
    await asyncio.sleep(random.uniform(0, 0.3))


async def terminate(trial):
    """Returns the exit status."""
    await _in_full_swing(trial)
    status = await trial.installation.end(gently=True)
    await trial.installation.start()
    return status


async def lock_database(trial, seconds):
    await _in_full_swing(trial)
    file = trial.installation.data / DATABASE_NAME
    with closing(sqlite3.connect(file, timeout=60, check_same_thread=False)) as database:
        await asyncio.to_thread(database.execute, "BEGIN IMMEDIATE")
        return await _acknowledged_in(trial, seconds)


async def fill_disk(trial, seconds):
    """The data must be on its `own_disk`, which shrinks first so that little has to be written."""
    await _in_full_swing(trial)
    disk = trial.installation.data.parent
    ballast = disk / "ballast"
    _resize(disk, shutil.disk_usage(disk).used + 2**23)

    async def keep_full(file):
        while True:
            with suppress(OSError):
                while file.write(bytes(2**16)):
                    pass
            await asyncio.sleep(0.02)

    with ballast.open("wb", buffering=0) as file:
        filling = asyncio.create_task(keep_full(file))
        await asyncio.sleep(0)  # It is full before anything is counted.
        acknowledged = await _acknowledged_in(trial, seconds)
        filling.cancel()
    ballast.unlink()
    _resize(disk, DISK_BYTES)
    return acknowledged


async def restart_database(trial, server, seconds):
    """As after a crash of its own, so that it replays its log."""
    await _in_full_swing(trial)
    await asyncio.to_thread(server.stop, signal.SIGQUIT)
    try:
        return await _acknowledged_in(trial, seconds)
    finally:
        await asyncio.to_thread(server.start)


async def hang_model(trial, seconds=0):
    """For that long, and until an interview has come to its end. Returns how many did."""

    def finished():
        return sum(each.is_over for each in trial.participants)

    await _in_full_swing(trial)
    trial.invite_more()
    trial.model.answering.clear()
    before = finished()
    await asyncio.sleep(seconds)
    await trial.until(lambda: finished() > before)
    trial.model.answering.set()
    return finished() - before


async def stop_reading(trial):
    """A client draws long replies and reads none, until it is dropped."""
    await _in_full_swing(trial)
    url, clock = await trial.installation.address(), asyncio.get_running_loop().time
    others = [(diary, diary.connections) for diary in trial.diaries if diary.connections]
    token, began_s = await enrol(url, STUDY), clock()
    async with asyncio.timeout(120), trial.http.ws_connect(f"{url}/v1/interview") as socket:
        await socket.send_json({"type": "hello", "token": token})
        with suppress(aiohttp.ClientError, OSError):
            while True:
                await socket.send_json({"type": "long " * 20_000})  # The refusal quotes it.
                await asyncio.sleep(0.02)
    waits_s = [b - a for diary in trial.diaries for a, b in diary.waits_s if a > began_s]
    reconnections = sum(diary.connections - before for diary, before in others)
    return Bystanders(reconnections, round(1000 * max(waits_s, default=0)))


@contextmanager
def own_disk(folder):
    """Gives a data folder on it, or None where nothing can be mounted."""
    folder.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        yield None
        return
    try:
        yield folder / "data"
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def _resize(disk, size_bytes):
    subprocess.run(["mount", "-o", f"remount,size={size_bytes}", disk], check=True)


async def _in_full_swing(trial):
    """Until audio and events have been acknowledged afresh."""
    trial.invite_more()
    now_s = asyncio.get_running_loop().time()
    await trial.until(lambda: all(astuple(_acknowledged_since(trial, now_s))))


async def _acknowledged_in(trial, seconds):
    now_s = asyncio.get_running_loop().time()
    await asyncio.sleep(seconds)
    return _acknowledged_since(trial, now_s)


def _acknowledged_since(trial, since_s):
    return Acknowledged(
        sum(sent_s > since_s for diary in trial.diaries for sent_s, _ in diary.waits_s),
        sum(sent_s > since_s for diary in trial.diaries for sent_s, _ in diary.audio_waits_s),
    )

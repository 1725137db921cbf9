"""Gaps around a crash, at moments that random kills seldom hit."""

from asyncio import sleep

from capture import events
from tests.support.conducting import Interview, now_ms
from tests.support.virtual_time import on_virtual_time


async def talk(interview, seconds):
    """From a page that has just loaded, and so has nothing to resend."""
    window = interview.open()
    for _ in range(round(seconds * 10)):
        await sleep(0.1)
        interview.conductor.receive_audio(window, now_ms() - 100, bytes(3200))
    await sleep(0)
    return window


def gaps(interview):
    return [(gap.t_ms, gap.event.end_ms) for gap in interview.record.of(events.CaptureGap)]


@on_virtual_time
async def test_a_crash_in_the_first_second_of_audio_leaves_a_marked_gap():
    interview = Interview()
    await talk(interview, 0.8)
    await interview.crash(down_s=3)
    await talk(interview, 1.5)
    assert gaps(interview) == [(0, 3800)]


@on_virtual_time
async def test_a_second_crash_does_not_mark_the_first_gap_again():
    interview = Interview()
    for seconds in (1.5, 0.5):
        await talk(interview, seconds)
        await interview.crash(down_s=3)
    await talk(interview, 1.5)
    assert gaps(interview) == [(1000, 4500), (4500, 8000)]


@on_virtual_time
async def test_a_pause_before_a_crash_is_not_taken_for_a_gap():
    interview = Interview()
    window = await talk(interview, 1)
    for event, seconds in ((events.Paused(), 60), (events.Resumed(), 0.5)):
        window.report(event)
        await sleep(seconds)
    await interview.crash(down_s=3)
    await talk(interview, 1.5)
    assert gaps(interview) == [(61_000, 64_500)]


@on_virtual_time
async def test_audio_after_a_gap_is_not_stored_before_the_gap_is():
    interview = Interview()
    await talk(interview, 1)
    await sleep(3)
    interview.storage.full = True  # for entries alone
    await talk(interview, 1.5)
    interview.storage.full = False
    await interview.crash(down_s=3)
    await talk(interview, 1.5)
    assert gaps(interview)[0][0] == 1000

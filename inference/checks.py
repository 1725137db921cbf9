"""Tries each remote service for real, through the code that interviews use.

Each returns what happened, or raises `ServiceError`.
"""

from inference.interfaces import MICROPHONE_BYTES_PER_MS, Transcriber
from inference.realtime import RealtimeModel, RealtimeSession
from inference.realtime_voice import read_aloud
from inference.reply import BYTES_PER_MS
from inference.service import ServiceError

_SILENCE = bytes(1000 * MICROPHONE_BYTES_PER_MS)
_TOOL = "finish_check"
_INSTRUCTIONS = (
    f'This is a connection check. Whatever you hear, say "Ready to go", and then call {_TOOL}.'
)


async def check_transcription(transcriber: Transcriber) -> str:
    await transcriber.transcribe(_SILENCE, "en")
    return "accepted a second of audio and answered"


async def check_voice(model: RealtimeModel) -> str:
    pcm = await read_aloud(model, "Thank you for taking part.")
    return f"read a sentence word for word, in {len(pcm) / BYTES_PER_MS / 1000:.1f} s of audio"


async def check_conversation(model: RealtimeModel) -> str:
    async with RealtimeSession(model, "interviewer") as session:
        session.instruct(_INSTRUCTIONS, {_TOOL: "Ends the check."})
        session.add_own_text("Hello.")
        session.add_user_speech(_SILENCE)
        session.add_user_text("Please run the check.")
        spoke = called = False
        for _ in range(2):  # A model may speak in one reply and call in another.
            reply = session.reply()
            spoke |= bool(await reply.whole())
            for call in reply.calls:
                called = True
                session.answer(call, {"ok": True})
            if spoke and called:
                return "took audio, spoke and called a tool"
            session.add_note("Now do whichever part of the check you have not done.")
    missing = "call its tool" if spoke else "speak"
    raise ServiceError(f"{model.name} answered, but did not {missing} when told to.")

"""Chooses and loads the models that interviews run on. Each is loaded once and shared."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from capture.events import FellBack
from capture.listener import Listener
from debrief.checkpoints import SignalWriter
from debrief.guided import GuidedInterviewer
from inference.files import ModelFiles
from inference.interfaces import Account, ModelUnavailable, Transcriber, Voice
from inference.piper import PiperVoice
from inference.whisper import WhisperTranscriber, default_model
from runtime.conductor import Parts
from thinkaloud.errors import Failure
from thinkaloud.settings import Settings

BROWSER_VOICE = "the browser's own voice"


@dataclass(frozen=True)
class Lineup:
    """The parts for one language, and what the record and the participant are told of them."""

    parts: Callable[[Account], Parts]
    """Makes one interview's parts, around models that all of them share."""
    voice: Voice | None
    names: dict[str, str]
    fallbacks: tuple[FellBack, ...] = ()
    audio_goes: str = (
        "Your audio is stored and turned into text on the research team's own server. "
        "It is not sent to any other company."
    )


class Engines:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._files = ModelFiles(settings.models)
        self._transcribers: dict[str, Transcriber] = {}
        self._lineups: dict[str, Lineup] = {}
        self._loading = threading.Lock()

    def lineup(self, language: str) -> Lineup:
        """Blocks on first use, while models download and load."""
        if language not in self._lineups:
            with self._loading:
                if language not in self._lineups:
                    self._lineups[language] = self._load(language)
        return self._lineups[language]

    def _load(self, language: str) -> Lineup:
        transcriber = self._transcriber(language)
        voice: Voice | None = None
        fallbacks: tuple[FellBack, ...] = ()
        try:
            voice = PiperVoice.load(self._files, language)
        except ModelUnavailable as error:
            fallbacks = (FellBack("voice", BROWSER_VOICE, str(error)),)
        parts = Parts(
            partial(Listener, transcriber, language), voice, GuidedInterviewer(), SignalWriter()
        )
        names = {
            "ears": transcriber.engine,
            "voice": voice.engine if voice else BROWSER_VOICE,
            "interviewer": parts.interviewer.engine,
            "checkpoints": parts.writer.engine,
        }
        return Lineup(lambda account: parts, voice, names, fallbacks)

    def _transcriber(self, language: str) -> Transcriber:
        model = self._settings.whisper_model or default_model(language)
        if model not in self._transcribers:
            try:
                self._transcribers[model] = WhisperTranscriber.load(self._files, model)
            except ModelUnavailable as error:
                raise Failure(str(error)) from None
        return self._transcribers[model]

"""Which remote services the settings call for, and what participants must be told of them."""

import ipaddress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from pydantic import SecretStr

from inference.service import OPENAI_URL, Service
from thinkaloud.errors import BadInput
from thinkaloud.settings import OPENAI_CHAT_MODEL, OPENAI_TRANSCRIPTION_MODEL, Settings

_STORED = "Your audio is stored on the research team's own server."
_STAYS_HERE = "Your audio is stored and turned into text on the research team's own server."


@dataclass(frozen=True)
class Remote:
    service: Service
    model: str


@dataclass(frozen=True)
class Remotes:
    """Where one is None, the keyless part does the job."""

    interviewer: str
    openai: Service | None
    ears: Remote | None
    chat: Remote | None

    @classmethod
    def chosen_by(cls, settings: Settings) -> Self:
        openai = None
        if settings.openai_api_key and not settings.local:
            url = settings.openai_base_url or OPENAI_URL
            openai = Service(url, settings.openai_api_key.get_secret_value())
        chat = _own_server(settings, "chat")
        ears = _own_server(settings, "transcription")
        interviewer = settings.interviewer or (
            "chat" if chat else "realtime" if openai else "guided"
        )
        if openai is not None:
            chat = chat or Remote(openai, settings.chat_model or OPENAI_CHAT_MODEL)
            ears = ears or Remote(
                openai, settings.transcription_model or OPENAI_TRANSCRIPTION_MODEL
            )
        if {"realtime": openai, "chat": chat}.get(interviewer, True) is None:
            if not settings.local:
                or_server = " or a server in --chat-url" if interviewer == "chat" else ""
                raise BadInput(f"The {interviewer} interviewer needs OPENAI_API_KEY{or_server}.")
            interviewer = "guided"
        return cls(interviewer, openai, ears, chat)

    @property
    def audio_goes(self) -> str:
        """For the consent screen. Every company that gets audio or words is named."""
        ears = self._outsider(self.ears.service) if self.ears else None
        openai = self._outsider(self.openai) if self.openai else None
        readers = [self._outsider(self.chat.service) if self.chat else None, openai]
        sentences = [_STORED if ears else _STAYS_HERE]
        if ears:
            sentences.append(f"What you say is sent as audio to {ears} to be turned into text.")
        if self.interviewer == "realtime":
            sentences.append(f"Your answers are sent as audio to {openai} for the interviewer.")
        if named := " and ".join(dict.fromkeys(filter(None, readers))):
            sentences.append(
                f"Your words, and what we capture of any pages you use, may be sent as text to "
                f"{named}, to run the interview and analyse it."
            )
        if len(sentences) == 1:
            sentences.append("It is not sent to any other company.")
        return " ".join(sentences)

    def _outsider(self, service: Service) -> str | None:
        if service.url == OPENAI_URL:
            return service.name
        if service is self.openai:  # With OpenAI's key, even this machine may only be a gateway.
            return f"OpenAI or a compatible service (through {service.name})"
        return None if _is_on_this_machine(service.url) else f"the service at {service.name}"


def _own_server(settings: Settings, job: str) -> Remote | None:
    url: str | None = getattr(settings, f"{job}_url")
    model: str | None = getattr(settings, f"{job}_model")
    key: SecretStr | None = getattr(settings, f"{job}_api_key")
    if url is None or (settings.local and not _is_on_this_machine(url)):
        return None
    if model is None:
        flag = "--chat-model or " if job == "chat" else ""
        raise BadInput(f"Name the {job} server's model in {flag}THINKALOUD_{job.upper()}_MODEL.")
    return Remote(Service(url, key.get_secret_value() if key else None), model)


def _is_on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

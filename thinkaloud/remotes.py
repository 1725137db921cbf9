"""Which remote services the settings call for, and what participants must be told of them."""

import ipaddress
from dataclasses import dataclass
from functools import partial
from typing import Self
from urllib.parse import urlsplit

from pydantic import SecretStr

from inference.service import OPENAI_URL, Service
from thinkaloud.consent import consent_text
from thinkaloud.errors import BadInput
from thinkaloud.settings import OPENAI_CHAT_MODEL, OPENAI_TRANSCRIPTION_MODEL, Settings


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

    def audio_goes(self, language: str) -> str:
        """For the consent screen. Every company that gets audio or words is named."""
        text = partial(consent_text, language)
        ears = self._outsider(self.ears.service if self.ears else None, language)
        chat = self._outsider(self.chat.service if self.chat else None, language)
        openai = self._outsider(self.openai, language)
        sentences = [text("stored"), text("ears", ears)] if ears else [text("stays")]
        if self.interviewer == "realtime":
            sentences.append(text("interviewer", openai))
        if readers := text("and").join(dict.fromkeys(filter(None, (chat, openai)))):
            sentences.append(text("readers", readers))
        if len(sentences) == 1:
            sentences.append(text("nobody"))
        return " ".join(sentences)

    def _outsider(self, service: Service | None, language: str) -> str:
        if service is None or service.url == OPENAI_URL:
            return service.name if service else ""
        if service is self.openai:  # With OpenAI's key, even this machine may only be a gateway.
            return consent_text(language, "gateway", service.name)
        if is_on_this_machine(service.url):
            return ""
        return consent_text(language, "service", service.name)


def _own_server(settings: Settings, job: str) -> Remote | None:
    url: str | None = getattr(settings, f"{job}_url")
    model: str | None = getattr(settings, f"{job}_model")
    key: SecretStr | None = getattr(settings, f"{job}_api_key")
    if url is None or (settings.local and not is_on_this_machine(url)):
        return None
    if model is None:
        flag = "--chat-model or " if job == "chat" else ""
        raise BadInput(f"Name the {job} server's model in {flag}THINKALOUD_{job.upper()}_MODEL.")
    return Remote(Service(url, key.get_secret_value() if key else None), model)


def is_on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

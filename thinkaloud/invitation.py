"""What a participant is told before anything is captured."""

from capture.wire import Invitation, Question
from thinkaloud.store.studies import Study

_WELCOME = "An automated interviewer will guide you through a short research session."
_RECORDED = "With your permission we record your voice and anything you type to the interviewer."
_RECORDED_ON_SITE = (
    "With your permission we record your voice, the pages you visit on this site and what you "
    "click. We never read what you enter into the site's forms."
)
_RIGHTS = "You can pause or stop at any time."


def invitation_to(study: Study, audio_goes: str, *, accepting: bool = True) -> Invitation:
    """A study's own text replaces the welcome. What is captured and where it goes always stay."""
    script, setup = study.script, study.script.study
    has_tasks = any(segment.mode == "observe" for segment in script.segments)
    own = [line.strip() for line in (setup.consent_text or _WELCOME).splitlines()]
    recorded = _RECORDED_ON_SITE if has_tasks else _RECORDED
    return Invitation(
        handle=study.handle,
        title=setup.title or study.handle,
        language=script.defaults.language,
        consent=(*filter(None, own), recorded, audio_goes, _RIGHTS),
        has_tasks=has_tasks,
        start_url=setup.start_url,
        accepting=accepting,
        screener=tuple(
            Question(each.id, each.question, each.type, each.options, each.required)
            for each in setup.screener
        ),
        launcher=setup.launcher,
        brand_color=setup.brand_color,
        record_screen=setup.record_screen and has_tasks,
        allowed_query=setup.allowed_query,
    )

"""Erases an interview and all that was derived from it."""

from thinkaloud.store import Store


def erase(store: Store, interview_id: str) -> None:
    store.interviews.erase(interview_id)
    store.files.erase(interview_id)

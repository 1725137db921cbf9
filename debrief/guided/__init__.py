"""The default interviewer, which plans its questions by rule and needs no language model."""

from typing import TYPE_CHECKING

from debrief.guided.outline import preview

__all__ = ["GuidedInterviewer", "preview"]

if TYPE_CHECKING:
    from debrief.guided.interviewer import GuidedInterviewer
else:

    def __getattr__(name: str) -> type:
        # `validate` needs only `preview`, and should not wait for the patterns that read answers.
        if name != "GuidedInterviewer":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from debrief.guided.interviewer import GuidedInterviewer

        return GuidedInterviewer

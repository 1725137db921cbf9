"""The default interviewer, which plans its questions by rule and needs no language model."""

from debrief.guided.interviewer import GuidedInterviewer
from debrief.guided.outline import preview

__all__ = ["GuidedInterviewer", "preview"]

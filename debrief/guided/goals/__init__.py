"""Turns a researcher's goals, instruction and title into questions for a participant."""

from debrief.guided.goals.question import Context, Question
from debrief.guided.goals.reading import (
    from_goal,
    from_instruction,
    from_title,
    is_about_trouble,
    without_lead_in,
)

__all__ = [
    "Context",
    "Question",
    "from_goal",
    "from_instruction",
    "from_title",
    "is_about_trouble",
    "without_lead_in",
]

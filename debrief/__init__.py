"""Checkpoints, the interviewer's briefing, and the interviewers."""

"""How long any interviewer waits for an answer."""

SILENCE_S = 12
TYPIST_SILENCE_S = 60
SILENCES_BEFORE_CLOSING = 4

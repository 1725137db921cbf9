"""Talk segments led by a speech-to-speech model.

Our own listener decides what the participant said and when their turn ends, as it does for every
interviewer. The model is then given the audio of those utterances and nothing else. So it never
hears its own echo, the record has one source of words, and another interviewer can take over.
"""

"""The conductor, the state machine inside it, and replay."""

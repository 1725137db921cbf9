"""A simulated participant that needs no key: it reads the frame and follows information scent."""

from simulation.keyless.participant import KeylessParticipant

__all__ = ["KeylessParticipant"]

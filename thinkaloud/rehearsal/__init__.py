"""Simulated participants, sent through the same conductor as people."""

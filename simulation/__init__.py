"""Simulated participants: decision, resolver and browser driver."""

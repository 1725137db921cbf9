"""The record of an interview, and everything that fills it."""

"""Turns transcripts and recordings that were made elsewhere into records."""

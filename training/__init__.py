"""Trains the weights that ship with the keyless extractor."""

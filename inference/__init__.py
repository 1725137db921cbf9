"""Models behind small interfaces."""

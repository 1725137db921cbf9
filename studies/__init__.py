"""The study script: its model, loader and advice, and the ready-made studies."""

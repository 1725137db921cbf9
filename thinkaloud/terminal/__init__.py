"""An interview at this machine: a keyboard and a sound card where the browser would be."""

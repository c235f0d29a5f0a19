"""A small instruction model, run on this machine."""

"""A small instruction model, run in this process."""

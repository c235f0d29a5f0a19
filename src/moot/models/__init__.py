"""Private: one-method ports to models, and their adapters."""

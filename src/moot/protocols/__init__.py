"""Private: the protocol schema, its loaders and the bundled protocols."""

"""Private: the protocol interpreter and its steps."""

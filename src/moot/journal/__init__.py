"""Private: the store, its migrations, the hash chain and redaction."""

"""Readers: the bytes of a document become passages that follow its structure. Start at `formats.read_bytes`."""

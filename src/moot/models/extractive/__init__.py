"""The player that uses no language model."""

"""Private: stored decisions, their outcomes and track records."""

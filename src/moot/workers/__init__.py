"""Private: the Temporal worker and client."""

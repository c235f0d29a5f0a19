"""Private: an entailment model that runs in this process."""

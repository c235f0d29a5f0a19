"""Private: evaluation suites and their metrics."""

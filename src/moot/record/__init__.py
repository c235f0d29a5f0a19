"""Private: pure data and arithmetic."""

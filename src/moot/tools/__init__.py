"""Private: the tool registry, its policy and the built-in tools."""

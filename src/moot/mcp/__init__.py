"""Private: the Model Context Protocol server."""

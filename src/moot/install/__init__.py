"""Private: adding Moot to a coding agent. `texts/` is shared by the wheel and by the plugin in `.claude-plugin/`."""

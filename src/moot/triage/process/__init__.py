"""Briefs, campaigns and worktrees, kept as plain files that people and agents share."""

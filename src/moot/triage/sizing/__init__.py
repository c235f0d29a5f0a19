"""Sizing a task from its words. Loaded on every `moot classify`, so each import here is paid for."""

"""Providers reached over HTTP: one module for each wire format, over one shared client."""

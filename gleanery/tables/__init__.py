"""Locating and reading list, detail and grid tables."""

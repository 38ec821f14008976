"""The public pages, which need no password."""

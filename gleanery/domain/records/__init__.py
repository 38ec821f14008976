"""Turning a site's tables into records linked to their parents."""

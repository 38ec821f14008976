"""Driving Chromium: a tab, what it shows, and the few controls that may be clicked."""

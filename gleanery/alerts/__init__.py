"""Alerts about what people watch, and about operational problems (troubles)."""

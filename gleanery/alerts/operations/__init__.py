"""Troubles in running the project: one alert when each starts, and one when it ends."""

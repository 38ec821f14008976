"""Operational problems (troubles): one alert when each starts, and one when it ends."""

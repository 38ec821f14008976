"""Shops' offers, their prices, and their links to a catalogue."""

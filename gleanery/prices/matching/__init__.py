"""Linking offers to the products of a catalogue."""

"""Telling people about what they watch, and about troubles that need them."""

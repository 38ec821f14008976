"""Classifying articles by topic."""

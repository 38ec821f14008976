"""Matching columns to attributes, and tables to entities."""

"""Bringing in earlier history from a sheet: `gleanery import`."""

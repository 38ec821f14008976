"""Watches over the other samples."""

"""Prices that are shown as images."""

"""Invented sample sites, served on loopback. No name, place or figure in them is real."""

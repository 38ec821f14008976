"""Invented housing bureaus: one model of a city, shown in six styles of site."""

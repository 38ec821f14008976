"""Renaming and removing sites and cities, and naming the data that no site file owns."""

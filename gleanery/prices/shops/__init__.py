"""Finding the way through a shop, and counting each of its offers once."""

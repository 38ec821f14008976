"""Finding the copies of an article."""

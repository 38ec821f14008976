"""The warehouse's SQL models and their tests."""

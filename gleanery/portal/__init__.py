"""The web pages and the JSON API: search, compare, browse and manage."""

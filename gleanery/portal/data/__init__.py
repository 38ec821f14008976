"""What the pages and the API read from the warehouse."""

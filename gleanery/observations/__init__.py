"""What each crawl saw, kept append-only: the source of current records and of history."""

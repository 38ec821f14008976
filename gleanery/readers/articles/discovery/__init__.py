"""Finding the articles of a site through its index pages, feeds and sitemaps."""

"""The reader for news sites: whether a page is an article, and its title, body, time and credits."""

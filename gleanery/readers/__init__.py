"""The implementations of `crawl.reading.Reader`, one for each kind of domain; `factory` picks a site's."""

"""The parts of one crawl: its queue, trap detection, saving pages, and its final status."""

"""The parts of one crawl: its queue, its traps, saving pages, and the verdict at its end."""

"""Where a page leads: its links, pagers, forms and frames, for the readers of every domain."""

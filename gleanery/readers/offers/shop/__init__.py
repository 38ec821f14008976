"""Crawling a shop: which links to follow, and counting each of its offers once."""

"""The search index that all domains share."""

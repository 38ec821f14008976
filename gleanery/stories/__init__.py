"""Grouping articles: reprints, events, stories and topics."""

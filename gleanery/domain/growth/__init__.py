"""Proposing additions to a domain from the labels and tables that it does not know yet."""

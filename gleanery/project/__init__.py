"""A project folder: its site, domain, watch and decision files."""

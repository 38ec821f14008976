"""The reader for domains whose records are in tables: it finds them, and the links to more."""

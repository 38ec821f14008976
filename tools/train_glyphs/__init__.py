"""Training the glyph classifier on lines rendered from open fonts."""

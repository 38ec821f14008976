"""Three invented shops and an invented catalogue."""

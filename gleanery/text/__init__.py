"""Chinese and English text, and typed values."""

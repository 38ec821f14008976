"""News: articles, their topics, reprints and stories."""

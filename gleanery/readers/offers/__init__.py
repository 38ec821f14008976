"""The reader for shops: the offer on a product page, by a vote among its text and its metadata."""

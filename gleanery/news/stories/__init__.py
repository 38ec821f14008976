"""Events and stories, and the store that keeps each article's place in them."""

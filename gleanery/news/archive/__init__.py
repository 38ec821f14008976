"""A site's articles over time: who is who, and what has changed since the last look."""

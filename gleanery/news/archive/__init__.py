"""A site's articles across crawls: their ids, and what has changed since the last one."""

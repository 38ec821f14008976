"""Files on disk: atomic writes, SQLite with migrations, hashes and code stamps."""

"""Turn many websites of one domain into one DuckDB database."""

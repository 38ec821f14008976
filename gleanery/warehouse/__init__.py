"""The integrated database: building it from SQL models, reading it and exporting it."""

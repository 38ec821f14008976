"""Programs that make the files shipped with Gleanery. They are not in the wheel."""

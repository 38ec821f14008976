"""The tables of a partition's snapshot file, and the forms in which things are kept there."""

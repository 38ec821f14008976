"""The long-running processes of `gleanery up`."""

"""Dagster resources that hand out the library's objects."""

"""Dagster assets, their partitions and checks."""

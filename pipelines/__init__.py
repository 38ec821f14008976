"""Dagster definitions, jobs and schedules, and the `gleanery` command."""

"""Dagster in a cluster: storage in PostgreSQL, and runs on Celery workers. One machine imports none of it."""

"""The JSON API, which docs/api.md describes, and its OpenAPI document."""

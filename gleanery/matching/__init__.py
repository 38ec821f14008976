"""The user's catalogue, and linking shops' offers to its products."""

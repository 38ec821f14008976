"""Fetching a site into snapshots. Nothing else in the library reads from the network."""

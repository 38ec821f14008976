"""One module for each asset, with the function that Dagster, the commands and the portal call."""

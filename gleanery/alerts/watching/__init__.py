"""From new observations to the alerts of each watch."""

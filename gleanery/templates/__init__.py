"""Templates learned from a site's pages, relearning them after a redesign, and users' overrides."""

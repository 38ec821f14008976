"""What a site's pages have in common: learned templates, their upkeep, and a person's overrides."""

"""A long run of `gleanery up` on changing sites, with outages and kills."""

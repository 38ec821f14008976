"""From bytes to a tree: charset, repair, links, inline scripts and fingerprints."""

"""From the tables on a site's pages to records that know their parents."""

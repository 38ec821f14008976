-- One row per site in one city.
-- priority: Where sites disagree, the higher number wins.
-- timezone: The zone in which the site's days begin.
-- first_seen_at: End of its first published crawl.
-- is_removed: No site file names it any more. Its data stays.
from {{ report(
    'partitions', city='varchar', site='varchar', domain='varchar', priority='bigint', timezone='varchar',
    first_seen_at='timestamptz', is_removed='boolean'
) }}

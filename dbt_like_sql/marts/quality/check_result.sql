-- One row per check of each site's latest crawl.
-- is_blocking: If it fails, the site keeps its last good data.
from {{ report(
    'checks', city='varchar', site='varchar', name='varchar', is_passed='boolean', is_blocking='boolean',
    description='varchar'
) }}

-- One row per site in one city: the latest crawl whose pages were read.
-- mode: `full` revisits every page; `poll` fetches only what is new or due.
-- status: Only a `complete` full crawl marks records gone.
-- reasons: Why the crawl is not complete.
-- changed: Pages that are new or differ from their last version.
-- dead: Links to pages that do not exist.
-- stated_records: The sum of the totals that the site's lists state.
-- collected_records: The rows read from those lists.
-- records: Records of all entities that the site has after this crawl.
-- is_promoted: False if a blocking check held this crawl back.
-- published_crawl_at: End of the crawl whose data is published.
-- reasons_message: The reasons' keys and values as JSON, by which the portal words them in Chinese.
{% from 'messages.sql' import english, message %}
select * replace ({{ english('crawl.reasons') }} as reasons), {{ message('crawl.reasons') }} as reasons_message
from {{ report(
    'crawls', city='varchar', site='varchar', number='integer', mode='varchar', status='varchar',
    started_at='timestamptz', finished_at='timestamptz', seconds='double', reasons='varchar', fetched='bigint',
    changed='bigint', unchanged='bigint', duplicate='bigint', dead='bigint', failed='bigint', stated_records='bigint',
    collected_records='bigint', records='bigint', is_promoted='boolean', published_crawl_at='timestamptz'
) }} as crawl

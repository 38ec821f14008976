-- One row per city, site and entity: accuracy against gold, or estimates where there is none.
-- basis: `gold`, `sample` (gold for some pages only) or `no gold`.
-- gold: Records in the gold file.
-- proposed: Extracted records that the gold file covers.
-- correct: Those of them that agree with a gold record.
-- precision_low: For a sample, the lower end of the confidence interval.
-- recall_low: For a sample, the lower end of the confidence interval.
-- seconds: Of the site's crawl and extraction, which its entities share.
-- estimated_coverage: Rows read from the site's lists, as a share of the totals that they state.
-- estimated_valid_share: The share of records without a rejected value.
-- is_held_back: The figures describe a crawl that a check kept from being published.
from {{ report(
    'accuracy', city='varchar', site='varchar', entity='varchar', basis='varchar', gold='bigint', proposed='bigint',
    correct='bigint', precision='double', recall='double', f1='double', precision_low='double', precision_high='double',
    recall_low='double', recall_high='double', records='bigint', seconds='double', seconds_per_record='double',
    estimated_coverage='double', estimated_valid_share='double', is_held_back='boolean'
) }}

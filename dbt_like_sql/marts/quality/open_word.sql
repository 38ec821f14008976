-- One row per status word of a site that is unknown or doubtful, and waits in `gleanery review`.
-- read_as: Its value meanwhile; empty for an unknown word.
-- may_mean: The value for which the site has no other word.
from {{ site_source(
    'open_words.parquet', entity='varchar', attribute='varchar', word='varchar', read_as='varchar', may_mean='varchar'
) }}
order by all

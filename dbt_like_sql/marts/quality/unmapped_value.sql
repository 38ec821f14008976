-- One row per value under a label that the domain does not know. It stays here until a decision gives it a column.
-- materialized: view
-- id: The record's row in the table `domain`.`entity`.
-- snapshot: The key of the saved page.
with unknown as (
    select *, unnest(from_json(unmapped, '[["varchar"]]')) as item
    from {{ ref('staging.source_record') }}
    where unmapped is not null
)
select
    domain, entity, id, city, site, item[1] as label, item[2] as text,
    pages -> item[3]::integer ->> 0 as url, pages -> item[3]::integer ->> 1 as snapshot
from unknown

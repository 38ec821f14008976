-- One row per current value at each site that shows it, with the place and the words that it was read from.
-- materialized: view
-- id: The record's row in the table `domain`.`entity`.
-- source_id: The record's id at this site.
-- label: The page's word for the attribute.
-- text: What the page says. Null for a text of over 200 characters that is the value itself.
-- snapshot: The key of the saved page.
with origin as (
    select *, unnest(map_entries(origins::json::map(varchar, varchar[]))) as item
    from {{ ref('staging.source_record') }}
)
select
    domain, entity, id, city, site, source_id, item.key as attribute, item.value[1] as label, item.value[2] as text,
    pages -> item.value[3]::integer ->> 0 as url, pages -> item.value[3]::integer ->> 1 as snapshot
from origin

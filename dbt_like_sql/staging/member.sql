-- One row per record that belongs with another site's, as fusion and people's decisions found, with its group's first.
with latest as (
    select source_id, entity, city, site, first_seen_at from {{ ref('observation') }} where is_latest
)
select
    own.entity, own.source_id, own.city, own.site, found.id, found.position,
    earliest.site as first_site, earliest.first_seen_at
from ({{ found }}) as found
join latest as own on own.source_id = found.source_id
join latest as earliest on earliest.source_id = found.id

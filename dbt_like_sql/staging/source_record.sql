-- One row per current record of one site, with the pages, labels and texts that its values were read from.
select
    {{ domain.name | text }} as domain, seen.entity, coalesce(member.id, seen.source_id) as id,
    seen.city, seen.site, seen.source_id, seen.parent_id, origins, pages, rejected, unmapped
from {{ revisions }} as stored
join {{ ref('observation') }} as seen on seen.source_id = stored.id and seen.revision = stored.revision
left join {{ ref('member') }} as member on member.source_id = seen.source_id
where is_latest and gone_at is null

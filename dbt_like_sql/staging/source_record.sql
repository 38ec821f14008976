-- One row per current record of one site, with the pages, labels and texts that its values were read from.
select
    {{ domain.name | text }} as domain, record.entity, coalesce(member.id, record.id) as id,
    record.city, record.site, record.id as source_id, origins, pages, rejected, unmapped
from {{ latest_revisions }} as record
left join {{ ref('member') }} as member on member.source_id = record.id
where not is_gone

-- One row per site's record that is fused with another. The fused row has the id of its earliest member.
select {{ domain.name | text }} as domain, member.entity, member.id, member.city, member.site, member.source_id
from {{ ref('member') }} as member

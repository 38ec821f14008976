-- One row per record whose numbered children are staged again. The children of all other records keep their rows.
with child as not materialized (
    from {{ revisions }} where entity in ({{ numbered | map('text') | join(', ') }})
),
published (city, site, published_revision) as (
    values
    {% for log, revision in followed %}
        ({{ log.manifest.city | text }}, {{ log.manifest.site | text }}, {{ revision }}){{ "," if not loop.last }}
    {% endfor %}
),
alias as (
    select source_id, id, entity, city from quality.alias where {{ inside }}
),
parent_alias as (
    select source_id, id from alias where entity not in ({{ numbered | map('text') | join(', ') }})
),
parent_member as (
    select source_id, id from {{ ref('member') }}
),
-- Records that can change with no new observation, or whose rows do not follow from one parent's children.
named (source_id) as (
    select source_id from merged_by_person
    union all select source_id from {{ ref('doubtful_record') }}
    union all select unnest([{{ doubted | map('text') | join(', ') }}]::varchar[])
    union all select source_id from alias where city in (select unnest([{{ fused_anew | map('text') | join(', ') }}]::varchar[]))
    union all select id from child where parent_id is null
),
changed (source_id) as (
    select distinct parent_id
    from child
    left join published using (city, site)
    where (revision <= published_revision) is not true or id in (from named)
    union from named
    union select source_id from (from parent_alias except from parent_member)
    union select source_id from (from parent_member except from parent_alias)
),
fused as (
    from parent_alias union from parent_member
)
from changed
union
select source_id from fused where id in (select id from fused semi join changed using (source_id))

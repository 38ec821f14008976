-- One row per current value of a site that lost to another site's.
with compared as (
    select
        said.id, said.city, said.site, said.source_id,
        unnest([
            {% for attribute in entity.attributes %}
            case when said.value.{{ attribute | name }} <> fused.value.{{ attribute | name }} then {
                attribute: {{ attribute | text }},
                value: said.value.{{ attribute | name }}::varchar,
                published_value: fused.value.{{ attribute | name }}::varchar
            } end,
            {% endfor %}
        ]) as conflict
    from {{ ref('site_version') }} as said
    join {{ ref('fused_version') }} as fused using (id)
    where said.valid_to is null and fused.valid_to is null
)
select {{ domain.name | text }} as domain, {{ name | text }} as entity, id, city, site, source_id, conflict.*
from compared
where conflict is not null

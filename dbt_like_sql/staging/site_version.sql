-- One row per state of one site's record of an entity: typed, in the city's common spellings, under its fused ids.
{% set spelled = entity.attributes.items() | selectattr('1.optional_endings') | map('first') | list %}
with typed as (
    select *, {{ typed_facts }} as said
    from {{ ref('observation') }}
    where entity = {{ name | text }} and gone_at is null
)
select
    coalesce(member.id, typed.source_id) as id,
    typed.source_id,
    typed.city,
    typed.site,
    coalesce(parent.id, typed.parent_id) as parent_id,
    {% if spelled %}
    struct_update(said
        {%- for attribute in spelled %}, {{ attribute | name }} := coalesce(spelling_{{ loop.index }}.common, said.{{ attribute | name }})
        {%- endfor %}) as value,
    {% else %}
    said as value,
    {% endif %}
    source_url,
    coalesce(member.first_seen_at, typed.first_seen_at) as first_seen_at,
    last_seen_at,
    valid_from,
    valid_to,
    priority,
    member.position,
    member.first_site
from typed
left join {{ ref('member') }} as member on member.source_id = typed.source_id
left join {{ ref('member') }} as parent on parent.source_id = typed.parent_id
{% for attribute in spelled %}
{% set spelling = 'spelling_%d' % loop.index %}
left join spelling as {{ spelling }}
    on {{ spelling }}.attribute = {{ attribute | text }}
    and {{ spelling }}.city = typed.city and {{ spelling }}.text = said.{{ attribute | name }}
{% endfor %}

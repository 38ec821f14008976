-- One row per real thing that a site shows now: the table of each entity in a domain file.
select
    version.id,
    version.city,
    version.site,
    {% if entity.parent %}
    parent_id as {{ (entity.parent ~ '_id') | name }},
    {% endif %}
    {% for attribute in entity.attributes %}
    value.{{ attribute | name }},
    {% endfor %}
    {% for target in entity.references %}
    link_{{ loop.index }}.id as {{ (target ~ '_id') | name }},
    {% endfor %}
    source_url,
    first_seen_at,
    last_seen_at
from {{ ref('version') }} as version
{% for target, attribute in entity.references.items() %}
{% set link = 'link_%d' % loop.index %}
left join link as {{ link }}
    on {{ link }}.entity = {{ name | text }} and {{ link }}.target = {{ target | text }}
    and {{ link }}.city = version.city and {{ link }}.text = value.{{ attribute | name }}::varchar
{% endfor %}
where valid_to is null
-- Readers ask for a city's rows or a parent's, and can then skip the row groups of all others.
order by version.city, parent_id, version.id

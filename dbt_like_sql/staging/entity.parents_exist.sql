-- A record's parent is in the parent's table.
{% if entity.parent %}
{% set parent_id = (entity.parent ~ '_id') | name %}
select {{ name | text }} as entity, child.id, child.city, child.site, child.{{ parent_id }} as parent_id
from {{ ref(name) }} as child
anti join {{ ref(entity.parent) }} as parent on parent.id = child.{{ parent_id }}
where child.{{ parent_id }} is not null
{% endif %}

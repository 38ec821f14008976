-- One row per real thing each time its values changed: the history table of each entity in a domain file.
with changing as (
    select id, valid_from, valid_to, hash(parent_id, value) as content
    from {{ ref('version') }}
    where id in (select id from {{ ref('version') }} where valid_to is not null)
),
-- A change to a losing value or to a spelling leaves the row as it was, so such neighbours become one.
marked as (
    select *, (lag(valid_to) over past = valid_from and lag(content) over past = content) is true as is_repeat
    from changing
    window past as (partition by id order by valid_from)
),
numbered as (
    select *, count_if(not is_repeat) over (partition by id order by valid_from) as run from marked
),
joined as (
    select id, valid_from, is_repeat, max(coalesce(valid_to, 'infinity')) over (partition by id, run) as run_end
    from numbered
)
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
    version.valid_from,
    nullif(joined.run_end, 'infinity') as valid_to
from {{ ref('version') }} as version
left join joined on joined.id = version.id and joined.valid_from = version.valid_from
where joined.is_repeat is not true
order by version.city, parent_id, version.id, version.valid_from

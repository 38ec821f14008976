-- One row per fused record for each stretch of time in which none of its sites changed it.
-- Each attribute comes from the site of highest priority that has it; among equals, from the one that said it last.
with compared as (
    select *, lag(value) over (partition by source_id order by valid_from) as earlier
    from {{ ref('site_version') }}
    where position is not null
),
weighed as (
    -- Priority, then the time since which the site has said so, then seniority, as one number.
    select
        * exclude (earlier),
        priority::hugeint * 100_000_000_000_000_000_000 - position as weight,
        {% for attribute in entity.attributes %}
        1000 * max(
            case when value.{{ attribute | name }} is distinct from earlier.{{ attribute | name }} then epoch_us(valid_from) end
        ) over so_far as since_{{ loop.index }},
        {% endfor %}
    from compared
    window so_far as (partition by source_id order by valid_from)
),
moment as (
    select id, valid_from as moment_at from compared
    union
    select id, valid_to from compared where valid_to is not null
),
stretch as (
    select id, moment_at as valid_from, lead(moment_at) over (partition by id order by moment_at) as valid_to
    from moment
)
select
    stretch.id,
    any_value(city) as city,
    any_value(first_site) as site,
    arg_max(parent_id, weight) as parent_id,
    {
        {% for attribute in entity.attributes %}
        {{ attribute | text }}: arg_max(value.{{ attribute | name }}, weight + since_{{ loop.index }}),
        {% endfor %}
    } as value,
    arg_max(source_url, weight) as source_url,
    min(first_seen_at) as first_seen_at,
    max(last_seen_at) as last_seen_at,
    stretch.valid_from,
    stretch.valid_to
from stretch
join weighed
    on weighed.id = stretch.id
    and weighed.valid_from <= stretch.valid_from
    and stretch.valid_from < coalesce(weighed.valid_to, 'infinity')
group by stretch.id, stretch.valid_from, stretch.valid_to

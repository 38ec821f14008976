-- One row per unit that was sold, reserved, returned or already sold, or per move of a count that stands for sales.
-- materialized: by_city
-- event: `sold`, `reserved`, `returned` or `already_sold`.
-- units: 1, unless it comes from a count.
-- gross_area: In square metres.
-- total_price: In yuan.
-- unit_price: In yuan per square metre.
-- is_derived: It comes from a stated count, or from a unit's leaving a site that lists only unsold ones.
{% from 'use_kind.sql' import use_kind with context %}
with event as not materialized (
    select event.*, basis from {{ ref('event') }} as event left join {{ ref('project_basis') }} using (project_id)
),
-- A project that leaves the list with all its units has not been shown to sell them.
left_unsold as (
    from event
    where basis = 'unsold_units' and entity = 'unit'
        and (project_id, changed_at) not in (
            select (id, changed_at) from event where entity = 'project' and event = 'withdrawn'
        )
),
derived as (
    select * replace (if(event = 'withdrawn', 'sold', 'returned') as event)
    from left_unsold
    where event in ('withdrawn', 'listed')
    window past as (partition by id order by changed_at)
    qualify if(event = 'withdrawn', sale_status, lag(sale_status) over past) in ('for_sale', 'reserved')
),
counted as (
    select
        *,
        try_cast(value as bigint)
            - try_cast(coalesce(lag(value) over (partition by id, attribute order by changed_at), previous_value) as bigint) as step
    from event
    where event = 'count_changed' and basis = entity || '_counts'
),
counter as (
    {% for history in [ref('project_history'), ref('building_history')] %}
    select id, count(sold_units) > 0 as states_sold, arg_max(usage, valid_from) as usage from {{ history }} group by id
    {{ "union all" if not loop.last }}
    {% endfor %}
),
-- Without a count of the sold, they are the total less those still available.
count_moves as (
    select
        city, day, changed_at, district, project_id, project_name, entity, id, site,
        {{ use_kind('usage') }} as use_kind,
        sum(if(attribute = 'available_units', -step, step)) as moved
    from counted
    join counter using (id)
    where states_sold = (attribute = 'sold_units')
    group by all
),
of_units as (
    select *, false as is_derived from event where event in ('sold', 'reserved', 'returned', 'already_sold')
    union all
    select *, true from derived
)
select
    city, day, changed_at, district, project_id, project_name, use_kind, event, entity, id, site, 1::bigint as units,
    gross_area, total_price, unit_price, is_derived
from of_units
union all by name
select * exclude (moved), if(moved > 0, 'sold', 'returned') as event, abs(moved)::bigint as units, true as is_derived
from count_moves
where moved <> 0
order by city, changed_at, id, event

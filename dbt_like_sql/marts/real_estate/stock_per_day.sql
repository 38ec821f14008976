-- One row per city and day on which its stock changed: the units that were listed at the end of that day.
-- day: In the site's time zone.
-- units: Units that the sites listed, whatever their status.
with step as (
    select city, site, sale_status, valid_from as changed_at, count(*) as units
    from {{ ref('unit_history') }}
    group by all
    union all
    select city, site, sale_status, valid_to, -count(*)
    from {{ ref('unit_history') }}
    where valid_to is not null
    group by all
),
daily as (
    select
        city,
        timezone(source.timezone, changed_at)::date as day,
        sum(units) as units,
        sum(if(sale_status = 'for_sale', units, 0)) as for_sale,
        sum(if(sale_status = 'reserved', units, 0)) as reserved,
        sum(if(sale_status = 'sold', units, 0)) as sold
    from step
    join {{ ref('quality.partition') }} as source using (city, site)
    group by all
)
select
    city,
    day,
    (sum(units) over so_far)::bigint as units,
    (sum(for_sale) over so_far)::bigint as for_sale,
    (sum(reserved) over so_far)::bigint as reserved,
    (sum(sold) over so_far)::bigint as sold
from daily
window so_far as (partition by city order by day)
order by city, day

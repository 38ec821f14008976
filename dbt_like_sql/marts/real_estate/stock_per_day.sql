-- One row per city and day on which its stock changed: the units that were listed at the end of that day.
-- day: In the site's time zone.
-- units: Units that the sites listed, whatever their status; or the total that they stated, where they list none.
-- is_derived: Some figures come from stated counts, or from a site that lists only unsold units.
select
    city,
    day,
    {% for name in ['units', 'for_sale', 'reserved', 'sold'] %}
    (sum(sum({{ name }})) over so_far)::bigint as {{ name }},
    {% endfor %}
    bool_or(bool_or(basis <> 'units')) over so_far as is_derived
from {{ ref('stock_change') }}
group by city, day
window so_far as (partition by city order by day)
order by city, day

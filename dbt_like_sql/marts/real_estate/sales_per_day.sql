-- One row per project and day on which its units turned sold or came back.
-- day: When a crawl saw the change, in the site's time zone. Sites publish late, so it is not the contract's date.
-- district: The project's district on that day.
-- units_sold: Units whose status became `sold`.
-- units_returned: Units that were sold and are on offer again.
-- area_sold: Gross area of the units sold, in square metres.
-- value_sold: Total price of those of them that show one, in yuan.
-- units_already_sold: Units that were sold when they first appeared, after the site's first crawl. Not in `units_sold`.
-- homes_sold: Those of `units_sold` that are homes.
-- is_derived: The site shows no sales, so they come from its counts or from the units that left its list.
select
    city, day, district, project_id, project_name,
    coalesce(sum(units) filter (event = 'sold'), 0)::bigint as units_sold,
    coalesce(sum(units) filter (event = 'returned'), 0)::bigint as units_returned,
    sum(gross_area) filter (event = 'sold') as area_sold,
    sum(total_price) filter (event = 'sold') as value_sold,
    coalesce(sum(units) filter (event = 'already_sold'), 0)::bigint as units_already_sold,
    coalesce(sum(units) filter (event = 'sold' and use_kind = 'home'), 0)::bigint as homes_sold,
    bool_or(is_derived) as is_derived
from {{ ref('sale') }}
where event <> 'reserved'
group by all
order by all

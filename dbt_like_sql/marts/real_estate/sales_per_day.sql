-- One row per project and day on which its units turned sold or came back.
-- day: When a crawl saw the change, in the site's time zone. Sites publish late, so it is not the contract's date.
-- units_sold: Units whose status became `sold`.
-- units_returned: Units that were sold and are on offer again.
-- area_sold: Gross area of the units sold, in square metres.
-- value_sold: Total price of those of them that show one, in yuan.
-- units_already_sold: Units that were sold when they first appeared, after the site's first crawl. Not in `units_sold`.
select
    city, day, district, project_id, project_name,
    count(*) filter (event = 'sold') as units_sold,
    count(*) filter (event = 'returned') as units_returned,
    sum(gross_area) filter (event = 'sold') as area_sold,
    sum(total_price) filter (event = 'sold') as value_sold,
    count(*) filter (event = 'already_sold') as units_already_sold
from {{ ref('event') }}
where event in ('sold', 'returned', 'already_sold')
group by all
order by all

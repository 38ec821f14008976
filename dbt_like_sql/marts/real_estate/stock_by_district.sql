-- One row per district of a city: its stock and how much of it is sold.
-- units: Units that the sites list, whatever their status.
-- area_for_sale: Gross area of the units for sale, in square metres.
-- area_sold: Gross area of the units sold, in square metres.
-- sell_through: Units sold, as a share of those sold, reserved or for sale.
select
    city, district,
    count(project_id) as projects,
    sum(units)::bigint as units,
    sum(for_sale)::bigint as for_sale,
    sum(reserved)::bigint as reserved,
    sum(sold)::bigint as sold,
    sum(not_yet_for_sale)::bigint as not_yet_for_sale,
    sum(not_for_sale)::bigint as not_for_sale,
    sum(area_for_sale) as area_for_sale,
    sum(area_sold) as area_sold,
    round(sum(sold) / nullif(sum(sold + reserved + for_sale), 0), 4) as sell_through
from {{ ref('stock_by_project') }}
group by city, district
order by city, district

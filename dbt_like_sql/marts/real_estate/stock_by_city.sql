-- One row per city: its stock and how much of it is sold.
-- units: Units that the sites list, whatever their status.
-- area_for_sale: Gross area of the units for sale, in square metres.
-- area_sold: Gross area of the units sold, in square metres.
-- sell_through: Units sold, as a share of those sold, reserved or for sale.
{% from 'stock.sql' import stock_totals %}
select
    city,
    sum(projects)::bigint as projects,
    {{ stock_totals() }}
from {{ ref('stock_by_district') }}
group by city
order by city

-- A city's stock counts each of its units once.
with listed as (
    select city, count(*) as listed_units from {{ ref('unit') }} group by city
),
stated as (
    select city, sum(units) as stated_units from {{ ref('stock_change') }} where basis like '%counts' group by city
)
select city, units, listed_units, stated_units
from {{ ref('stock_by_city') }} full join listed using (city) left join stated using (city)
where coalesce(units, 0) <> coalesce(listed_units, 0) + coalesce(stated_units, 0)

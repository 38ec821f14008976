-- A city's stock counts each of its units once.
with listed as (
    select city, count(*) as listed_units from {{ ref('unit') }} group by city
)
select city, units, listed_units
from {{ ref('stock_by_city') }} full join listed using (city)
where units is distinct from listed_units

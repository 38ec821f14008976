-- One row per project, building, unit or listing each time one of its prices moved.
-- id: The row in the table that `entity` names.
-- price_kind: `unit_price` is in yuan per square metre, `total_price` in yuan, `monthly_rent` in yuan per month.
-- change: The move as a share of the previous price: -0.05 is five per cent down.
select
    city, changed_at, entity, id, attribute as price_kind,
    try_cast(previous_value as decimal(18, 2)) as previous_price,
    try_cast(value as decimal(18, 2)) as price,
    round((price - previous_price) / nullif(previous_price, 0), 4) as change
from {{ ref('event') }}
where event = 'price_changed'
order by all

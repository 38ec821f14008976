-- One row per project, building, unit or listing each time one of its prices moved.
-- id: The row in the table that `entity` names.
-- price_kind: `unit_price` is in yuan per square metre, `total_price` in yuan, `monthly_rent` in yuan per month.
-- change: The move as a share of the previous price: -0.05 is five per cent down.
with priced as (
    {% for entity, history, kinds in [
        ('project', ref('project_history'), ['unit_price']),
        ('building', ref('building_history'), ['unit_price']),
        ('unit', ref('unit_history'), ['unit_price', 'total_price']),
        ('listing', ref('listing_history'), ['unit_price', 'total_price', 'monthly_rent']),
    ] %}
    select city, '{{ entity }}' as entity, id, valid_from, price_kind, price
    from (
        select city, id, valid_from, {{ kinds | join(', ') }} from {{ history }}
        where id in (select id from {{ history }} where valid_to is not null)
    )
    unpivot (price for price_kind in ({{ kinds | join(', ') }}))
    {{ "union all" if not loop.last }}
    {% endfor %}
),
compared as (
    select *, lag(price) over (partition by id, price_kind order by valid_from) as previous_price from priced
)
select
    city, valid_from as changed_at, entity, id, price_kind, previous_price, price,
    round((price - previous_price) / nullif(previous_price, 0), 4) as change
from compared
where price <> previous_price
order by all

-- One row per project that has units or counts of them: its stock and how much of it is sold.
-- materialized: by_city
-- units: Units that the sites list, whatever their status; or the total that they state, where they list none.
-- area_for_sale: Gross area of the units for sale, in square metres.
-- area_sold: Gross area of the units sold, in square metres.
-- sell_through: Units sold, as a share of those sold, reserved or for sale. Blank while any is `in_doubt`.
-- weighted_unit_price: Yuan per square metre: price over gross area of the units that show both.
-- in_doubt: Units whose status word waits for review, or whose project's number of sold units cannot be known.
-- is_derived: Some figures come from stated counts, or from a site that lists only unsold units.
-- listed_for_sale: The part of `for_sale` that is listed unit by unit, and not taken from a stated count.
-- listed_sold: The same, of `sold`.
-- average_unit_price: Yuan per square metre, over the units that show a price.
{% from 'stock.sql' import stock_totals, stock_details %}
with priced as (
    select unit.city, project_id, avg(unit.unit_price)::decimal(18, 2) as average_unit_price
    from {{ ref('unit') }} as unit
    left join {{ ref('building') }} as building on building.id = unit.building_id
    group by all
)
select
    step.city, project.district, step.project_id, step.project_name,
    {{ stock_totals() }},
    any_value(average_unit_price) as average_unit_price,
    {{ stock_details() }}
from {{ ref('stock_change') }} as step
left join {{ ref('project') }} as project on project.id = step.project_id
left join priced on priced.city = step.city and priced.project_id is not distinct from step.project_id
group by step.city, project.district, step.project_id, step.project_name
having sum(step.units) > 0 or sum(step.sold) > 0
order by step.city, project.district, step.project_name, step.project_id

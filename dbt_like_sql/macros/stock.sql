{# The columns of stock, which add up across projects and from day to day. #}
{% set counts = ['units', 'for_sale', 'reserved', 'sold', 'not_yet_for_sale', 'not_for_sale', 'in_doubt'] %}
{% set amounts = ['area_for_sale', 'area_sold', 'priced_area', 'priced_value'] %}

{# Units sold, as a share of those sold, reserved or for sale. Blank while any unit's status is in doubt. #}
{% macro sell_through(sold, reserved, for_sale, in_doubt) %}
    case when {{ in_doubt }} = 0 then round({{ sold }} / nullif({{ sold }} + {{ reserved }} + {{ for_sale }}, 0), 4) end
{% endmacro %}

{# The stock columns of a group of rows of `stock_change`. #}
{% macro stock_totals() %}
    {% for name in counts[:-1] %}
    sum(step.{{ name }})::bigint as {{ name }},
    {% endfor %}
    nullif(sum(step.area_for_sale), 0) as area_for_sale,
    nullif(sum(step.area_sold), 0) as area_sold,
    {{ sell_through('sum(step.sold)', 'sum(step.reserved)', 'sum(step.for_sale)', 'sum(step.in_doubt)') }} as sell_through
{% endmacro %}

{# The columns that follow those of `stock_totals`. #}
{% macro stock_details() %}
    (sum(step.priced_value) / nullif(sum(step.priced_area), 0))::decimal(18, 2) as weighted_unit_price,
    coalesce(sum(step.for_sale) filter (use_kind = 'home'), 0)::bigint as homes_for_sale,
    coalesce(sum(step.sold) filter (use_kind = 'home'), 0)::bigint as homes_sold,
    sum(step.in_doubt)::bigint as in_doubt,
    bool_or(basis <> 'units') as is_derived,
    coalesce(sum(step.for_sale) filter (basis in ('units', 'unsold_units')), 0)::bigint as listed_for_sale,
    coalesce(sum(step.sold) filter (basis = 'units'), 0)::bigint as listed_sold
{% endmacro %}

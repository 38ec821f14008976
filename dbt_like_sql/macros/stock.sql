{# The stock columns of a group of rows that each have them. #}
{% macro stock_totals() %}
    sum(units)::bigint as units,
    sum(for_sale)::bigint as for_sale,
    sum(reserved)::bigint as reserved,
    sum(sold)::bigint as sold,
    sum(not_yet_for_sale)::bigint as not_yet_for_sale,
    sum(not_for_sale)::bigint as not_for_sale,
    sum(area_for_sale) as area_for_sale,
    sum(area_sold) as area_sold,
    round(sum(sold) / nullif(sum(sold + reserved + for_sale), 0), 4) as sell_through
{% endmacro %}

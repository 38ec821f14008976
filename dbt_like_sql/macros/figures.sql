{# Stock and sales for each place, kind of use and day, week and month, up to the city's latest crawl. #}
{% from 'stock.sql' import counts, amounts, sell_through %}
{% macro figures(place) %}
{% set keys = (place + ['use_kind', 'period']) | join(', ') %}
{% set sales = ['units_sold', 'units_returned', 'units_reserved', 'units_already_sold'] %}
{% set sales_amounts = ['sales_area', 'sales_value', 'priced_sales_area'] %}
with movement as (
    select * exclude (basis), basis <> 'units' as is_derived from {{ ref('stock_change') }}
    union all by name
    select
        city, day, district, project_id, project_name, use_kind, is_derived,
        {% for name in sales %}
        if(event = '{{ name.removeprefix('units_') }}', units, 0) as {{ name }},
        {% endfor %}
        if(event = 'sold', gross_area, null) as sales_area,
        if(sales_area is null, null, coalesce(total_price, (unit_price::double * gross_area)::decimal(18, 2))) as sales_value,
        if(sales_value is null, null, gross_area) as priced_sales_area
    from {{ ref('sale') }}
),
summed as (
    select
        {{ keys }}, date_trunc(period, day)::date as period_start, bool_or(is_derived) as is_derived,
        {% for name in counts + amounts + sales + sales_amounts %}
        sum({{ name }}) as {{ name }},
        {% endfor %}
    from (select * replace (unnest([use_kind, 'all']) as use_kind) from movement)
    cross join (values ('day'), ('week'), ('month')) as periods (period)
    group by all
),
crawled as (
    select city, max(timezone(source.timezone, last_seen_at)::date) as last_day
    from {{ ref('project') }}
    join {{ ref('quality.partition') }} as source using (city, site)
    group by city
),
calendar as (
    select {{ keys }}, unnest(generate_series(first_day, last_day, ('1 ' || period)::interval))::date as period_start
    from (
        select {{ keys }}, min(period_start) as first_day, greatest(max(period_start), max(last_day)) as last_day
        from summed left join crawled using (city)
        group by all
    )
),
running as (
    select
        {{ keys }}, period_start,
        {% for name in counts + amounts %}
        coalesce(sum(sum({{ name }})) over so_far, 0){{ "::bigint" if name in counts }} as {{ name }},
        {% endfor %}
        {% for name in sales %}
        coalesce(sum({{ name }}), 0)::bigint as {{ name }},
        {% endfor %}
        {% for name in sales_amounts %}
        sum({{ name }}) as {{ name }},
        {% endfor %}
        bool_or(bool_or(is_derived)) over so_far as is_derived
    from (from summed union all by name from calendar)
    group by {{ keys }}, period_start
    window so_far as (partition by {{ keys }} order by period_start)
)
select
    * exclude (priced_area, priced_value, priced_sales_area, is_derived)
        replace (nullif(area_for_sale, 0) as area_for_sale, nullif(area_sold, 0) as area_sold),
    {{ sell_through('sold', 'reserved', 'for_sale', 'in_doubt') }} as sell_through,
    (priced_value / nullif(priced_area, 0))::decimal(18, 2) as weighted_unit_price,
    (sales_value / nullif(priced_sales_area, 0))::decimal(18, 2) as sales_unit_price,
    is_derived
from running
order by {{ keys }}, period_start
{% endmacro %}

{# The stock of the projects in each place. `step` is `stock_change`, and `shown` is `stock_by_project`. #}
{% from 'stock.sql' import stock_totals, stock_details %}
{% macro stock_by_place(place) %}
select
    {{ place | join(', ') }},
    count(distinct step.project_id) as projects,
    {{ stock_totals() }},
    {{ stock_details() }}
from {{ ref('stock_change') }} as step
join {{ ref('stock_by_project') }} as shown
    on shown.city = step.city and shown.project_id is not distinct from step.project_id
group by {{ place | join(', ') }}
order by {{ place | join(', ') }}
{% endmacro %}

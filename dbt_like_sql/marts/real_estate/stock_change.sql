-- One row per project, kind of use and day on which its stock changed. The sum of the rows up to a day is the stock then.
-- materialized: by_city
-- use_kind: `home`, `shop`, `office`, `parking`, `mixed`, `other` or `unknown`.
-- basis: What the figures are made from; see `project_basis`.
-- in_doubt: Units whose status word waits for review, or whose project's number of sold units cannot be known.
-- priced_area: Gross area of the units that show a price and an area, in square metres.
-- priced_value: Their price, in yuan.
{% from 'stock.sql' import counts, amounts %}
{% from 'use_kind.sql' import use_kind with context %}
{% set measures = counts + amounts %}
with unit_state as (
    select
        city, site, building_id, usage, sale_status, valid_from, valid_to,
        count(*) as units,
        sum(gross_area) as area,
        sum(gross_area) filter (coalesce(total_price, unit_price) is not null) as priced_area,
        sum(coalesce(total_price, (unit_price::double * gross_area)::decimal(18, 2)))
            filter (gross_area is not null) as priced_value
    from {{ ref('unit_history') }}
    group by all
),
building as (
    select id, arg_max(project_id, valid_from) as project_id, arg_max(usage, valid_from) as usage
    from {{ ref('building_history') }}
    group by id
),
kind as (
    select usage, {{ use_kind('usage') }} as use_kind
    from (select usage from unit_state union select usage from building)
),
doubt as (
    select distinct city, site, read_as from {{ ref('quality.open_word') }} where attribute = 'sale_status'
),
of_units as (
    select
        unit.city, unit.site, project_id, coalesce(use_kind, 'unknown') as use_kind, valid_from, valid_to, units,
        {% for status in counts[1:-1] %}
        if(sale_status = '{{ status }}', units, 0) as {{ status }},
        {% endfor %}
        if(doubt.site is not null or (basis = 'unsold_units' and stated_units is null), units, 0) as in_doubt,
        if(sale_status = 'for_sale', area, 0) as area_for_sale,
        if(sale_status = 'sold', area, 0) as area_sold,
        priced_area, priced_value
    from unit_state as unit
    left join building on building.id = building_id
    left join {{ ref('project_basis') }} using (project_id)
    left join kind on kind.usage = coalesce(unit.usage, building.usage)
    left join doubt on doubt.city = unit.city and doubt.site = unit.site and read_as is not distinct from sale_status
),
stated as (
    {% for entity, history, project_id in [
        ('project', ref('project_history'), 'id'), ('building', ref('building_history'), 'project_id')
    ] %}
    select
        '{{ entity }}_counts' as basis, city, site, {{ project_id }} as project_id, usage, valid_from, valid_to,
        total_units, sold_units, available_units, withheld_units, available_area
    from {{ history }}
    {{ "union all" if not loop.last }}
    {% endfor %}
),
of_counts as (
    select
        stated.city, site, project_id, {{ use_kind('usage') }} as use_kind, valid_from, valid_to,
        coalesce(withheld_units, 0) as not_for_sale,
        coalesce(available_units, total_units - sold_units - not_for_sale) as for_sale,
        coalesce(sold_units, total_units - available_units - not_for_sale) as sold,
        coalesce(total_units, coalesce(for_sale, 0) + coalesce(sold, 0) + not_for_sale) as units,
        if(for_sale is null or sold is null, units, 0) as in_doubt,
        available_area as area_for_sale
    from stated
    join {{ ref('project_basis') }} using (project_id, basis)
),
-- Where only unsold units are listed, the sold ones are the stated total less those listed, while the project is shown.
unsold_only as (
    select project_id, stated_units from {{ ref('project_basis') }} where basis = 'unsold_units' and stated_units is not null
),
listed_since as (
    select project_id, min(valid_from) as since, if(count(distinct use_kind) = 1, min(use_kind), 'mixed') as use_kind
    from of_units semi join unsold_only using (project_id)
    group by project_id
),
unlisted as (
    select city, site, project_id, use_kind, greatest(valid_from, since) as valid_from, valid_to, stated_units as sold
    from {{ ref('project_history') }}
    join unsold_only on project_id = id
    join listed_since using (project_id)
    where since < coalesce(valid_to, 'infinity')
    union all
    select city, site, project_id, listed_since.use_kind, valid_from, valid_to, -units
    from of_units
    join listed_since using (project_id)
),
state as (
    from of_units union all by name from of_counts union all by name from unlisted
),
-- A project that changes its district takes its stock along on that day.
placed as (
    select
        state.* exclude (valid_from, valid_to), district, project_name,
        greatest(state.valid_from, period.valid_from) as starts_at,
        least(state.valid_to, period.valid_to) as ends_at
    from state
    left join {{ ref('project_period') }} as period using (project_id)
    where starts_at < coalesce(ends_at, 'infinity')
),
step as (
    select *, starts_at as changed_at, 1 as sign from placed
    union all
    select *, ends_at, -1 from placed where ends_at is not null
)
select
    step.city,
    timezone(source.timezone, changed_at)::date as day,
    district, project_id, project_name, use_kind,
    coalesce(basis, 'units') as basis,
    {% for name in measures %}
    coalesce(sum(sign * {{ name }}), 0){{ "::bigint" if name in counts }} as {{ name }},
    {% endfor %}
from step
join {{ ref('quality.partition') }} as source on source.city = step.city and source.site = step.site
left join {{ ref('project_basis') }} using (project_id)
group by all
order by all

-- One row per project that has figures, with what they are made from.
-- materialized: by_city
-- basis: `units` with their status; `unsold_units`, where the site has never shown a sold one; or the `building_counts` or `project_counts` of a site that lists no units.
-- stated_units: The total that the site states for its buildings, or else for the project.
with shown as (
    select city, site, building_id, bool_or(sale_status = 'sold') as has_sold, bool_or(sale_status = 'for_sale') as has_unsold
    from {{ ref('unit_history') }}
    group by all
),
building as (
    select
        id, arg_max(project_id, valid_from) as project_id, arg_max(total_units, valid_from) as total_units,
        bool_or(coalesce(sold_units, available_units) is not null) as has_counts
    from {{ ref('building_history') }}
    group by id
),
-- A site whose word for sold is yet to be explained is not one that hides its sales.
showing_sales as (
    select city, site from shown where has_sold
    union
    select city, site from {{ ref('quality.open_word') }} where attribute = 'sale_status' and read_as is null
),
by_units as (
    select project_id, bool_or(has_unsold) and count(showing_sales.site) = 0 as is_unsold_only
    from shown
    join building on building.id = building_id
    left join showing_sales using (city, site)
    group by project_id
),
by_buildings as (
    select project_id, bool_or(has_counts) as has_counts, if(count(total_units) = count(*), sum(total_units), null) as total_units
    from building
    group by project_id
),
project as (
    select
        city, id as project_id, arg_max(total_units, valid_from) as total_units,
        bool_or(coalesce(sold_units, available_units) is not null) as has_counts,
        bool_or((city, site) in (select (city, site) from shown)) as site_lists_units
    from {{ ref('project_history') }}
    group by all
)
select
    city, project_id,
    case
        when is_unsold_only then 'unsold_units'
        when by_units.project_id is not null then 'units'
        when site_lists_units then null  -- such a site's figures are those of its units, and counts would blur them
        when project.has_counts then 'project_counts'
        when by_buildings.has_counts then 'building_counts'
    end as basis,
    coalesce(by_buildings.total_units, project.total_units)::bigint as stated_units
from project
left join by_units using (project_id)
left join by_buildings using (project_id)
where basis is not null
order by all

-- One row per project and day on which its units turned sold or came back. Units already sold when first seen do not count.
-- day: When a crawl saw the change, in the site's time zone. Sites publish late, so it is not the contract's date.
-- units_sold: Units whose status became `sold`.
-- units_returned: Units whose status was `sold` and became another.
-- area_sold: Gross area of the units sold, in square metres.
-- value_sold: Total price of those of them that show one, in yuan.
with stated as (
    select id, city, site, building_id, sale_status = 'sold' as is_sold, gross_area, total_price, valid_from
    from {{ ref('unit_history') }}
    where sale_status is not null and id in (select id from {{ ref('unit_history') }} where valid_to is not null)
),
turned as (
    select *, lag(total_price) over past as asked_price
    from stated
    window past as (partition by id order by valid_from)
    qualify is_sold <> lag(is_sold) over past
),
-- A project that is sold out may have left the site, so its name comes from history.
building as (
    select id, arg_max(project_id, valid_from) as project_id from {{ ref('building_history') }} group by id
),
project as (
    select id, arg_max(project_name, valid_from) as project_name, arg_max(district, valid_from) as district
    from {{ ref('project_history') }}
    group by id
)
select
    turned.city,
    timezone(source.timezone, turned.valid_from)::date as day,
    project.district,
    building.project_id,
    project.project_name,
    count(*) filter (is_sold) as units_sold,
    count(*) filter (not is_sold) as units_returned,
    sum(gross_area) filter (is_sold) as area_sold,
    sum(coalesce(total_price, asked_price)) filter (is_sold) as value_sold
from turned
join {{ ref('quality.partition') }} as source on source.city = turned.city and source.site = turned.site
left join building on building.id = turned.building_id
left join project on project.id = building.project_id
group by all
order by all

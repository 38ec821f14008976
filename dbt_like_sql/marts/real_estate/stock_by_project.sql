-- One row per project that has units: its stock and how much of it is sold.
-- units: Units that the sites list, whatever their status.
-- area_for_sale: Gross area of the units for sale, in square metres.
-- area_sold: Gross area of the units sold, in square metres.
-- sell_through: Units sold, as a share of those sold, reserved or for sale.
-- average_unit_price: Yuan per square metre, over the units that show a price.
select
    unit.city,
    project.district,
    building.project_id,
    project.project_name,
    count(*) as units,
    count(*) filter (unit.sale_status = 'for_sale') as for_sale,
    count(*) filter (unit.sale_status = 'reserved') as reserved,
    count(*) filter (unit.sale_status = 'sold') as sold,
    count(*) filter (unit.sale_status = 'not_yet_for_sale') as not_yet_for_sale,
    count(*) filter (unit.sale_status = 'not_for_sale') as not_for_sale,
    sum(unit.gross_area) filter (unit.sale_status = 'for_sale') as area_for_sale,
    sum(unit.gross_area) filter (unit.sale_status = 'sold') as area_sold,
    round(sold / nullif(sold + reserved + for_sale, 0), 4) as sell_through,
    avg(unit.unit_price)::decimal(18, 2) as average_unit_price
from {{ ref('unit') }} as unit
left join {{ ref('building') }} as building on building.id = unit.building_id
left join {{ ref('project') }} as project on project.id = building.project_id
group by unit.city, project.district, building.project_id, project.project_name
order by unit.city, project.district, project.project_name, building.project_id

-- One row per event: a site changing its word about a project, building, unit or listing. It counts once, however many sites report it.
-- materialized: by_city
-- event: `listed`, `withdrawn`, `sold`, `already_sold`, `reserved`, `returned`, `price_changed` or `count_changed`, as the domain file defines them.
-- id: The row in the table that `entity` names.
-- site: The site that reported it first.
-- changed_at: End of the crawl that showed the new word.
-- day: Of `changed_at`, in the site's time zone. Sites publish late, so it is not the contract's date.
-- previous_at: End of the crawl that made the observation before.
-- revision: With `source_id`, names the site's observation that has the new word; `previous_revision` names the one before.
-- district: The project's district at that time.
-- sale_status: The unit's status at that time, or its last if it was withdrawn.
-- gross_area: In square metres.
-- total_price: In yuan: the unit's at that time, or else the one that it showed before.
-- unit_price: In yuan per square metre, likewise.
{% from 'use_kind.sql' import use_kind with context %}
with own as (
    from {{ ref('staging.event') }} where domain = 'real_estate'
),
unit as (
    select
        id, valid_from, usage, sale_status, gross_area,
        coalesce(total_price, lag(total_price) over past) as total_price,
        coalesce(unit_price, lag(unit_price) over past) as unit_price
    from {{ ref('unit_history') }}
    where id in (select id from own)
    window past as (partition by id order by valid_from)
),
building as (
    select id, arg_max(project_id, valid_from) as project_id, arg_max(usage, valid_from) as usage
    from {{ ref('building_history') }}
    group by id
),
placed as (
    select own.*, building.usage as building_usage, if(entity = 'project', own.id, building.project_id) as project_id
    from own
    left join building on building.id = if(entity = 'building', own.id, own.parent_id)
)
select
    placed.city,
    timezone(source.timezone, changed_at)::date as day,
    event, entity, placed.id,
    project.district, placed.project_id, project.project_name,
    case when entity = 'unit' then {{ use_kind('coalesce(unit.usage, building_usage)') }} end as use_kind,
    attribute, previous_value, value,
    unit.sale_status, unit.gross_area, unit.total_price, unit.unit_price,
    placed.site, source_id, previous_at, changed_at, previous_revision, revision, previous_snapshot, snapshot, source_url
from placed
join {{ ref('quality.partition') }} as source on source.city = placed.city and source.site = placed.site
asof left join unit on unit.id = placed.id and unit.valid_from <= changed_at
left join {{ ref('project_period') }} as project
    on project.project_id = placed.project_id
    and coalesce(project.valid_from, '-infinity') <= changed_at and changed_at < coalesce(project.valid_to, 'infinity')
order by placed.city, changed_at, entity, placed.id, event, attribute

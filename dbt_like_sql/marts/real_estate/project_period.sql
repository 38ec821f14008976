-- One row per project and stretch of time in which it lay in one district. Projects that have left their site stay.
-- materialized: by_city
-- project_name: Its latest name.
-- valid_from: Empty for its first stretch.
-- valid_to: Empty for its last.
with named as (
    select city, id, district, valid_from, arg_max(project_name, valid_from) over (partition by id) as project_name
    from {{ ref('project_history') }}
    qualify district is not null or count(district) over (partition by id) = 0
),
moved as (
    from named
    window past as (partition by id order by valid_from)
    qualify row_number() over past = 1 or district <> lag(district) over past
)
select
    city, id as project_id, project_name, district,
    if(row_number() over past = 1, null, moved.valid_from) as valid_from,
    lead(moved.valid_from) over past as valid_to
from moved
window past as (partition by id order by moved.valid_from)
order by all

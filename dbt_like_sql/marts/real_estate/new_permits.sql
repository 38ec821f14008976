-- One row per permit, the latest found first.
-- found_on: The day on which a crawl first showed it, in the site's time zone.
-- is_new: False for the permits that were already there when the site was first crawled.
-- days_late: From the permit's date to the day it was found; only for new permits.
-- sale_area: In square metres.
select
    permit.city,
    timezone(source.timezone, permit.first_seen_at)::date as found_on,
    permit.first_seen_at > source.first_seen_at as is_new,
    permit.id as permit_id,
    permit.permit_no,
    permit.issue_date,
    case when is_new then found_on - permit.issue_date end as days_late,
    permit.project_id,
    coalesce(project.project_name, permit.project_name) as project_name,
    coalesce(permit.district, project.district) as district,
    coalesce(permit.developer, project.developer) as developer,
    permit.total_units,
    permit.sale_area,
    permit.source_url
from {{ ref('permit') }} as permit
join {{ ref('quality.partition') }} as source on source.city = permit.city and source.site = permit.site
left join {{ ref('project') }} as project on project.id = permit.project_id
order by permit.city, found_on desc, permit.issue_date desc, permit.id

-- One row per current record of some sites, with the end of the latest crawl that showed it.
with manifest (city, site, seen_at) as (
    values
    {% for manifest in manifests %}
        ({{ manifest.city | text }}, {{ manifest.site | text }}, {{ manifest.seen_at | text }}::timestamptz){{ "," if not loop.last }}
    {% endfor %}
)
select entity, record.id, city, max(coalesce(unseen.last_seen_at, seen_at)) as seen_at
from staging.source_record as record
join manifest using (city, site)
left join {{ unseen }} as unseen on unseen.id = record.source_id
where domain = {{ domain.name | text }}
group by all

-- One row per current record that a crawl has shown again unchanged, with the end of the latest such crawl.
with manifest (city, site, seen_at) as (
    values
    {% for manifest in manifests %}
        ({{ manifest.city | text }}, {{ manifest.site | text }}, {{ manifest.seen_at | text }}::timestamptz){{ "," if not loop.last }}
    {% endfor %}
)
select entity, record.id, city, max(seen_at) as seen_at
from staging.source_record as record
join manifest using (city, site)
anti join {{ unseen }} as unseen on unseen.id = record.source_id
where domain = {{ domain.name | text }}
group by all

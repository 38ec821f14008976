-- One row per state of one site's record, with the time for which it held. Corrected revisions are left out.
with stored as not materialized (
    from {{ revisions }}
),
successor as (
    select id, supersedes, valid_from from stored where supersedes is not null
),
manifest (city, site, priority, seen_at) as (
    values
    {% for manifest in manifests %}
        ({{ manifest.city | text }}, {{ manifest.site | text }}, {{ manifest.priority }},
            {{ manifest.seen_at | text }}::timestamptz){{ "," if not loop.last }}
    {% endfor %}
)
select
    revision.id as source_id, revision.revision, entity, revision.parent_id, city, site, priority, facts,
    -- What the site said, where a person has corrected `facts`.
    site_facts,
    pages ->> '$[0][0]' as source_url,
    first_seen_at,
    coalesce(unseen.last_seen_at, manifest.seen_at) as last_seen_at,
    revision.valid_from,
    successor.valid_from as valid_to,
    successor.id is null as is_latest,
    -- A gone record's last row repeats its values, so that it can still be fused.
    case when is_gone then revision.valid_from end as gone_at
from stored as revision
join manifest using (city, site)
left join successor on successor.id = revision.id and successor.supersedes = revision.revision
left join {{ unseen }} as unseen on unseen.id = revision.id
where successor.valid_from is distinct from revision.valid_from
    -- A record that was misread from the start never existed.
    and not (is_gone and revision.valid_from = first_seen_at)

-- One row per state of one real thing, whether one site shows it or several.
-- materialized: view
select id, city, site, parent_id, value, source_url, first_seen_at, last_seen_at, valid_from, valid_to
from {{ ref('site_version') }}
{% if is_fused %}
where position is null
union all by name
from {{ ref('fused_version') }}
{% endif %}

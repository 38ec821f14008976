-- One row per observation of a record that has changed, or that came after its site's first crawl, at any of its sites.
with arrival as materialized (
    select city, site, entity, revision, valid_from, is_correction, count(*) as records
    from {{ every_revision }}
    where supersedes is null and revision > 0
    group by all
),
first_crawl as (
    select city, site, min(valid_from) as first_at, min(revision) filter (is_whole_crawl) as first_whole_revision
    from {{ every_revision }}
    where revision > 0
    group by all
),
-- Imported history has the revisions below zero. Its sheets prove neither that a record was new nor that it was gone.
imported as (
    select id from revision where revision = -1
),
-- Records that a new extractor found are no news. Nor is the rest of a first crawl that was cut short.
news as (
    select city, site, entity, valid_from as first_seen_at
    from arrival
    join first_crawl using (city, site)
    where valid_from > first_at and not is_correction
        and (revision > first_whole_revision or records <= {{ max_early_arrivals }})
    group by all
),
proven_new as (
    select id as source_id from revision where is_proven_new
),
seen as not materialized (
    select
        observation.*, news.entity is not null or proven_new.source_id is not null as is_new_record,
        coalesce(member.id, source_id) as id, member.position
    from {{ ref('observation') }} as observation
    left join news using (city, site, entity, first_seen_at)
    left join proven_new using (source_id)
    left join {{ ref('member') }} as member using (source_id)
    where observation.entity in ({{ entities | map('text') | join(', ') }})
),
replaced as (
    select source_id, id, site, first_seen_at, gone_at, lead(first_seen_at) over line as replaced_at
    from seen
    where is_latest and position is not null
    window line as (partition by id, site order by first_seen_at, source_id)
),
-- Merged records that one site showed one after another are one source, whose change across the merge is an event.
succession as (
    select source_id, replaced_at, arg_min(source_id, first_seen_at) over line as first_source_id
    from replaced
    window line as (partition by id, site)
    qualify bool_and(replaced_at is null or coalesce(gone_at <= replaced_at, false)) over line
)
select
    coalesce(succession.first_source_id, seen.source_id) as first_source_id,
    seen.id, seen.source_id, seen.entity, seen.city, seen.site, coalesce(parent.id, seen.parent_id) as parent_id,
    seen.priority, seen.position, seen.revision, seen.valid_from, seen.source_url,
    -- Events follow the site's word, so a person's correction causes none.
    coalesce(seen.site_facts, seen.facts) as facts,
    if(seen.site_facts is not null and seen.valid_from > seen.first_seen_at, seen.facts, null) as corrected_facts,
    seen.gone_at is not null as is_gone,
    stored.origins,
    stored.pages ->> '$[0][1]' as snapshot,
    imported.id is not null and (seen.revision < 0 or seen.valid_from = seen.first_seen_at) as is_from_import,
    -- A silent observation is compared with the next, but is no event itself.
    (seen.valid_from = seen.first_seen_at and not is_new_record and not is_from_import)
        or (stored.is_gone and (stored.is_correction or is_from_import))
        or exists (
            from {{ ref('doubtful_record') }} as doubt
            where is_open and doubt.source_id = seen.source_id and doubted_at = seen.valid_from
        ) as is_silent
from seen
join revision as stored on stored.id = seen.source_id and stored.revision = seen.revision
left join {{ ref('member') }} as parent on parent.source_id = seen.parent_id
left join imported on imported.id = seen.source_id
left join succession on succession.source_id = seen.source_id
where seen.id in (select id from seen where valid_to is not null or is_new_record)
    and (seen.gone_at = succession.replaced_at) is not true

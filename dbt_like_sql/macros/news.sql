{# One row per group of articles at `level` (event or story). `columns` are more aggregates over its articles. #}
{% macro article_groups(level, columns) %}
with members as (
    select
        {{ level }}_id as id,
        {{ columns }},
        min(published_at) as first_published_at,
        max(published_at) as last_published_at,
        max(first_seen_at) as last_seen_at,
        count(distinct original_id) as articles,
        count(*) as copies,
        count(distinct site) as sites,
        min(original_id) as any_article_id
    from {{ ref('article_story') }}
    join {{ ref('article') }} as article on article.id = article_id
    group by {{ level }}_id
),

described as (
    select cluster.id, cluster.label, head.original_id
    from {{ source('news/cluster/*.parquet', level='varchar', id='bigint', label='varchar', headline_family='bigint') }} as cluster
    left join {{ source('news/article/*.parquet', number='bigint', original_id='varchar') }} as head
        on head.number = cluster.headline_family and head.original_id in (select id from {{ ref('article') }})
    where cluster.level = {{ level | text }}
)
select
    members.id,
    described.label,
    shown.title as headline,
    shown.id as headline_article_id,
    members.* exclude (id, any_article_id)
from members
join described using (id)
left join {{ ref('article') }} as shown on shown.id = coalesce(described.original_id, members.any_article_id)
order by members.id
{% endmacro %}

-- One row per story: events that follow from each other. Its id never changes.
-- label: Its most representative words.
-- headline: The title of the article nearest to its centre.
-- articles: Its articles, not counting reprints.
-- copies: Its articles, reprints included.
-- last_seen_at: When its newest article was first fetched.
-- topic: The commonest topic of its articles.
with members as (
    select
        story_id as id,
        mode(topic order by topic) as topic,
        count(distinct event_id) as events,
        min(published_at) as first_published_at,
        max(published_at) as last_published_at,
        max(first_seen_at) as last_seen_at,
        count(distinct original_id) as articles,
        count(*) as copies,
        count(distinct site) as sites,
        min(original_id) as any_article_id
    from {{ ref('article_story') }}
    join {{ ref('article') }} as article on article.id = article_id
    group by story_id
),

described as (
    select cluster.id, cluster.label, head.original_id
    from {{ source('news/cluster/*.parquet', level='varchar', id='bigint', label='varchar', headline_family='bigint') }} as cluster
    left join {{ source('news/article/*.parquet', number='bigint', original_id='varchar') }} as head
        on head.number = cluster.headline_family and head.original_id in (select id from {{ ref('article') }})
    where cluster.level = 'story'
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

-- One row per article and topic. An article may have several topics, or none.
-- score: How strongly the article belongs to the topic, from 0 to 1.
-- rank: 1 for the article's likeliest topic.
with listed as (
    select article_id, unnest(topics) as entry, generate_subscripts(topics, 1) as rank
    from {{ source('news/article/*.parquet', article_id='varchar', topics='struct(topic varchar, score double)[]') }}
    where article_id in (select id from {{ ref('article') }})
)
select article_id, entry.topic, entry.score, rank from listed

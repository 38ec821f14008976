-- One row per topic: how many articles have it, and how well it is recognised.
-- articles: Articles with the topic, not counting reprints.
-- precision: Of the examples given this topic in cross-validation, the share that had it.
-- recall: Of its examples, the share that were given it in cross-validation.
-- examples: The articles that it was learned from.
with counted as (
    select article_topic.topic, count(*) as articles
    from {{ ref('article_topic') }} as article_topic
    join {{ ref('article_story') }} as placed using (article_id)
    where not placed.is_reprint
    group by all
)
select topic, coalesce(articles, 0) as articles, "precision", recall, examples
from {{ source('news/topic.parquet', topic='varchar', precision='double', recall='double', examples='bigint') }}
left join counted using (topic)
order by articles desc, topic

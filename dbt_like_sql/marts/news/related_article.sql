-- One row per article and related article: its nearest in the same story, each shown as its earliest copy.
-- similarity: The cosine of their weighted words, from 0 to 1.
-- rank: 1 for the nearest.
with stored as (
    from {{ source('news/article/*.parquet', number='bigint', article_id='varchar', family='bigint', original_id='varchar', related='struct(family bigint, similarity double)[]') }}
),

listed as (
    select copy.article_id, unnest(head.related) as entry, generate_subscripts(head.related, 1) as rank
    from stored as copy
    join stored as head on head.number = copy.family
    where copy.article_id in (select id from {{ ref('article') }})
)
select listed.article_id, other.original_id as related_id, entry.similarity, rank
from listed
join stored as other on other.number = entry.family
where other.original_id in (select id from {{ ref('article') }})

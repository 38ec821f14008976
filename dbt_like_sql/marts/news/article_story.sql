-- One row per article: its event, its story and its earliest copy.
-- original_id: The earliest copy, which is the article itself unless it is a reprint.
-- copies: How many copies there are, this one included.
-- topic: The likeliest of its topics, if it has any.
select
    article_id,
    event_id,
    story_id,
    original_id,
    original_id <> article_id as is_reprint,
    count(*) over (partition by original_id) as copies,
    topics[1].topic as topic
from {{ source('news/article/*.parquet', article_id='varchar', event_id='bigint', story_id='bigint', original_id='varchar', topics='struct(topic varchar, score double)[]') }}
where article_id in (select id from {{ ref('article') }})

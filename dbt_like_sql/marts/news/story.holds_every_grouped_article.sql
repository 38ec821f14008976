-- Each grouped article is counted in exactly one story.
with grouped as (
    select story_id as id, count(*) as grouped_articles from {{ ref('article_story') }} group by story_id
)
select id, copies, grouped_articles
from {{ ref('story') }} full join grouped using (id)
where copies is distinct from grouped_articles

-- All the articles of an event belong to one story.
select event_id, count(distinct story_id) as stories
from {{ ref('article_story') }}
group by event_id
having stories <> 1

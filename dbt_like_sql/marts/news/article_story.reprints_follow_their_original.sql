-- A reprint's earliest copy is no reprint itself, and belongs to the same event.
select reprint.article_id, reprint.original_id
from {{ ref('article_story') }} as reprint
join {{ ref('article_story') }} as original on original.article_id = reprint.original_id
where original.is_reprint or original.event_id <> reprint.event_id

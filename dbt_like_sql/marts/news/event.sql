-- One row per event: the reports of one happening. A recent one may still part or join another of its story.
-- label: Its most representative words.
-- headline: The title of the article nearest to its centre.
-- articles: Its articles, not counting reprints.
-- copies: Its articles, reprints included.
-- last_seen_at: When its newest article was first fetched.
{% from 'news.sql' import article_groups with context %}
{{ article_groups('event', 'min(story_id) as story_id') }}

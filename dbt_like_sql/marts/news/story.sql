-- One row per story: events that follow from each other. Its id never changes.
-- label: Its most representative words.
-- headline: The title of the article nearest to its centre.
-- articles: Its articles, not counting reprints.
-- copies: Its articles, reprints included.
-- last_seen_at: When its newest article was first fetched.
-- topic: The commonest topic of its articles.
{% from 'news.sql' import article_groups with context %}
{{ article_groups('story', 'mode(topic order by topic) as topic, count(distinct event_id) as events') }}

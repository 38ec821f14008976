sheets:
  - title: [Leading stories, 热点专题]
    note:
      - The 50 stories that the most sites carried. A mention is an article or a reprint; advertisements are left out.
      - 报道站点最多的 50 个专题。提及数含原创与转载，不含广告。
    sql: |
      with mention as (
          select *, coalesce(published_at, first_seen_at) as seen_at, seen_at::date >= $since as is_now
          from news.article join news.article_story on article_id = id
          where is_advertisement is not true and seen_at::date between $before and $until
              and list_contains($cities, city)
      )
      select
          first(title order by copies desc, seen_at, id) filter (is_now) as headline,
          mode(topic order by topic) as topic,
          count(distinct site) filter (is_now) as sites,
          count(*) filter (is_now) as mentions,
          if((select min(first_seen_at)::date from news.article) < $since, count(*) filter (not is_now), null)
              as mentions_before,
          count(*) filter (is_now and not is_reprint) as originals,
          first(url order by copies desc, seen_at, id) filter (is_now) as url
      from mention
      group by story_id
      having mentions > 0
      order by sites desc, mentions desc, story_id
      limit 50
    charts:
      - {title: [Mentions of the leading stories, 热点专题提及数], type: bar, categories: headline, values: mentions, rows: 10}

  - title: [Mentions by topic, 各主题提及]
    note: [An article counts under its likeliest topic., 每篇文章只计入最相关的主题。]
    sql: |
      with mention as (
          select *, coalesce(published_at, first_seen_at)::date as day
          from news.article left join news.article_story on article_id = id
          where is_advertisement is not true and day between $before and $until and list_contains($cities, city)
      )
      select
          coalesce(topic, '—') as topic,
          count(*) filter (day >= $since) as mentions,
          if((select min(first_seen_at)::date from news.article) < $since, count(*) filter (day < $since), null)
              as mentions_before,
          count(distinct site) filter (day >= $since) as sites
      from mention
      group by 1
      order by mentions desc, 1
    charts:
      - {title: [Mentions by topic, 各主题提及数], categories: topic, values: [mentions, mentions_before]}

  - title: [Mentions by day, 每日提及]
    note: [An article without a date counts on the day it was found., 没有发布日期的文章按发现之日计。]
    sql: |
      with mention as (
          select *, coalesce(published_at, first_seen_at)::date as day
          from news.article left join news.article_story on article_id = id
          where is_advertisement is not true and list_contains($cities, city)
      ),
      covered as (
          select unnest(generate_series(
              greatest($since, min(day)), least($until, max(last_seen_at)::date), interval 1 day
          ))::date as day
          from mention
          having count(*) > 0
      )
      select
          day, count(id) as mentions, count(id) filter (is_reprint is not true) as originals,
          count(distinct site) as sites
      from covered left join mention using (day)
      group by day
      order by day
    charts:
      - {title: [Mentions by day, 每日提及数], categories: day, values: [mentions, originals], rows: 366}

columns:
  headline: {label: [Headline, 标题]}
  topic: {label: [Topic, 主题]}
  sites: {label: [Sites, 站点数], format: whole}
  mentions: {label: [Mentions, 本期提及], format: whole}
  mentions_before: {label: [Mentions before, 上期提及], format: whole}
  originals: {label: [Not reprints, 其中原创], format: whole}
  day: {label: [Day, 日期]}
  url: {label: [Page, 网址]}

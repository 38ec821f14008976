create table progress (name text primary key, value blob not null) without rowid;

-- What filters and ranking read. It is kept narrow, because a query may visit every row.
create table entry (
    number integer primary key,  -- grows with an article's hour of publication, and with another entry's standing
    kind text not null,
    sites text not null,  -- lists have a line break before and after each name
    cities text not null,
    topics text not null default '',
    title_length integer not null,
    dated real,  -- seconds since 1970
    original text  -- the id of the earliest copy, where that is another article
);
create index entry_sites on entry (sites);
create index entry_cities on entry (cities);
create index entry_topics on entry (topics);

create table source (
    number integer primary key,
    id text not null,
    scope text not null,  -- the entries that are brought up to date together
    digest integer not null,
    fetched real,  -- set while an article is known from the crawl alone
    unique (id, scope)
);
create index source_scope on source (scope, fetched);

create table content (number integer primary key, title text not null, body text not null, details blob);

-- Articles are apart, so that a word that is common in the news crowds out no product or record.
create virtual table article_words using fts5(title, body, content='', tokenize="ascii tokenchars '_'");
create virtual table name_words using fts5(title, body, content='', tokenize="ascii tokenchars '_'");
-- The default buffer of 1 MB would cut each batch of articles into many segments, to be merged again.
insert into article_words (article_words, rank) values ('hashsize', 33554432);

create table setting (name text primary key, value blob) without rowid;
insert into setting values ('epoch', json_quote(hex(randomblob(4))));

-- Rows are never deleted, so an article that comes back finds its story again.
create table article (
    number integer primary key,
    id text not null unique,
    site_key text not null,
    title text not null,
    section text not null,
    published real,  -- seconds since 1970
    ordered real not null,  -- when it was published, or else first seen
    digest integer not null,
    is_gone integer not null default 0,
    family integer,  -- the number of the first of its copies to arrive, which is grouped for all of them
    original text,
    event integer,
    story integer,
    topics text not null default '{}',
    related text not null default '[]',
    is_classified integer not null default 0,
    revision integer not null
);
create index article_revision on article (revision);
create index article_family on article (family);
create index article_event on article (event, ordered) where number = family;
create index article_story on article (story, ordered) where number = family;
create index article_section on article (section) where number = family and not is_gone;
create index article_unclassified on article (number) where not is_classified;
create index article_gone on article (number) where is_gone;
create index article_reprint on article (number) where original <> id and not is_gone;
create index article_ungrouped on article (number) where event is null;

create table content (number integer primary key, text blob not null, sketch blob not null);
create table vector (number integer primary key, vector blob not null);
create table waiting (number integer primary key, terms blob not null);  -- until they are weighted
create table word (word text primary key, articles integer not null) without rowid;
create table phrase (hash integer, number integer, primary key (hash, number)) without rowid;

-- Events and stories.
create table cluster (
    level text,
    number integer,
    size integer not null,
    first real,
    last real,
    story integer,
    label text not null default '',
    headline integer,  -- the article nearest to its centre
    revision integer not null,
    total blob not null,
    primary key (level, number)
);
create index cluster_revision on cluster (revision);
create table keyword (
    level text,
    word text,
    revision integer,
    number integer,
    weight real not null,
    primary key (level, word, revision, number)
) without rowid;

-- One row per page that has a structure: what its first reading tells the site model, and what the model made of it.
create table page_facts (
    key text primary key,
    structure blob not null,
    kind text not null,               -- of the first reading
    has_many_records integer not null,
    has_links integer not null,
    record_keys text not null,        -- JSON: the starts of the keys that its record links lead to
    pager_keys text not null,
    sure_fields text not null,        -- JSON object
    doubts text not null,             -- JSON array
    shape text not null default '',   -- of its address
    role text not null default '',    -- record or pager, if such a link leads here
    page_group integer,
    is_judged integer not null default 0,
    hints text not null default '',   -- a hash of what it was told when it was read again
    first_reading blob                -- kept while `readings` holds the second one
) without rowid;
create index page_facts_unjudged on page_facts (key) where not is_judged;

-- At most one row: the model that judged the pages.
create table site_model (id integer primary key check (id = 1), reader_version text not null, model blob not null);

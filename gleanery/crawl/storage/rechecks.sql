-- 1 if the crawl did not ask for the page, and took its result from what is saved.
alter table frontier add column is_kept integer not null default 0;

-- One row per row, card or headline that links to a page: a hash of what it showed.
create table link_rows (
    key text not null,       -- of the page that it links to
    fingerprint text not null,
    head text not null,      -- the list that showed it
    crawl integer not null,  -- the last that saw it
    primary key (key, head, fingerprint)
) without rowid;

-- One row per linked page: when it was last asked for, and whether the next crawl has to.
create table page_checks (
    key text primary key,
    parent text not null default '',            -- the page whose link the crawl took
    kind text not null default '',              -- its row in `page_kinds`
    is_continuation integer not null default 0, -- a later page of a list or an article, fetched along with the first
    signal integer not null default 0,          -- a `Signal` that no visit has answered yet
    last_signal integer not null default 0,     -- the one that the last visit answered
    is_due integer not null default 0,          -- it is in the sample, too old, or its last visit failed
    sampled_in integer not null default 0,      -- a crawl's number
    checked_in integer not null default 0,
    checked_at real not null default 0,
    dead_note text not null default ''          -- set while it is dead and has never been alive
) without rowid;
create index page_checks_by_parent on page_checks (parent);

-- One row per kind of page: how often rows showed its changes. See `RowEvidence`.
create table page_kinds (
    kind text primary key,
    by_own_row real not null,
    by_row_above real not null,
    missed real not null,
    rechecked real not null
) without rowid;

-- One row per crawl.
create table crawls (number integer primary key, summary blob not null);

-- One row per page or file that was ever saved: its latest version, validators and change history.
create table pages (
    key text primary key,
    version_id integer not null,
    body_hash text not null,
    content_hash text not null,  -- blind to view state and clocks
    url text not null,
    etag text not null,
    last_modified text not null,
    first_seen_at real not null,
    fetched_at real not null,
    changed_at real not null,
    changes integer not null,
    is_live integer not null     -- 0 once it is dead, or a complete crawl did not reach it
) without rowid;

-- One row per version of a page. Pruning sets `body` to null.
create table versions (
    id integer primary key,
    key text not null,
    fetched_at real not null,
    url text not null,
    redirects blob not null,
    status integer not null,
    content_type text not null,
    body_hash text not null,
    request blob not null,
    dictionary text not null,
    body blob
);
create index versions_by_key on versions (key);

-- One row per family of similar pages: text that their bodies are compressed against.
create table dictionaries (name text primary key, content blob not null);

-- One row per page: the reader's answer for its latest body.
create table readings (
    key text not null unique,
    reader_version text not null,
    files_hash text not null,
    kind text not null,
    reading blob not null
);

-- One row per request: the queue while it waits, the fetch log afterwards.
create table frontier (
    key text not null unique,
    crawl integer not null,
    state text not null,  -- queued, taken, done, or widened: done, but since reached by a better path
    priority integer not null,
    role text not null,
    depth integer not null,
    is_exploring integer not null,
    is_suspect integer not null,
    owner text not null,
    head text not null,
    referer text not null,
    result text not null default '',
    note text not null default '',
    fingerprint text not null default '',
    record_count integer not null default 0,
    stated_total integer,
    is_index integer not null default 0,
    due_at real,
    request blob not null
);
create index frontier_by_crawl on frontier (crawl);
create index frontier_queue on frontier (priority) where state in ('queued', 'widened');
create index frontier_fingerprints on frontier (fingerprint, owner) where fingerprint <> '';
create index frontier_due on frontier (due_at) where due_at is not null;
create index frontier_index_pages on frontier (due_at) where is_index;

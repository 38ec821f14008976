-- `Reading.omissions`, one a line.
alter table readings add column omissions text not null default '';

-- One row per list that had several pages: the records on a full page, by the key of its first page.
create table page_sizes (head text primary key, records integer not null) without rowid;

-- One row per list whose total the site stated in the last recrawl.
create table stated_lists (head text primary key, stated integer not null, collected integer not null) without rowid;

-- One row per page whose records the last recrawl cannot prove gone.
create table unproven_pages (
    key text primary key,
    cause text not null,    -- short_list, dead_list or dead_record
    origin text not null    -- the address of the list or dead page that is to blame
) without rowid;

-- 1 if the page that links here took the request for a file of data.
alter table frontier add column is_attachment integer not null default 0;

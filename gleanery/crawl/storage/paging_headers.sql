-- The JSON of `Snapshot.headers`, or null if there are none.
alter table versions add column headers blob;

-- At most one row: what the scout learned about the site's scripts, as the JSON of `Recipe`.
create table recipe (id integer primary key check (id = 1), recipe text not null);

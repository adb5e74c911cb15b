-- The shell prints the same for this on every target.
create table cities(id integer primary key, name text unique, people integer, area real, facts text);
create table changes(city, before, after);
create trigger noted after update on cities begin insert into changes values (old.id, old.people, new.people); end;
with recursive n(i) as (select 1 union all select i + 1 from n where i < 400)
insert into cities select i, printf('city %03x', i * 7), i * i % 9973, i / 3.0, json_object('rank', i % 7) from n;
create index by_people on cities(people desc, name);
begin;
update cities set people = people * 2 where id % 50 = 0;
savepoint careless;
delete from cities;
rollback to careless;
commit;
select count(*), sum(people), round(avg(area), 6), max(name) from cities;
select name, before, after from changes join cities on id = city order by after limit 4;
select json_extract(facts, '$.rank') as rank, count(*), min(people) from cities group by rank;
select name, sum(people) over (order by id rows 2 preceding) from cities where name like '%a_' limit 5;
select date('2020-02-28', '+2 days'), hex(zeroblob(2)), cast('1e3' as real), 7 / 2, upper('done');
vacuum;
pragma integrity_check;

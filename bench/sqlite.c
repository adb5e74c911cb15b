/* usage: sqlite ROWS FILE. Fills, indexes, queries, updates and empties a table. */
#include <sqlite3.h>

#include "bench/driver.h"

static sqlite3 *database;
static uint64_t digest;

static void check(int result)
{
    if (result != SQLITE_OK) {
        fprintf(stderr, "sqlite: %s\n", sqlite3_errmsg(database));
        exit(1);
    }
}

/* One transaction, in which the statement runs `times` times with random parameters. */
static void run(long times, long range, const char *text)
{
    sqlite3_stmt *statement;
    check(sqlite3_exec(database, "begin", NULL, NULL, NULL));
    check(sqlite3_prepare_v2(database, text, -1, &statement, NULL));
    for (long i = 0; i < times; i++) {
        uint64_t start = nanoseconds();
        for (int at = 1; at <= sqlite3_bind_parameter_count(statement); at++)
            check(sqlite3_bind_int64(statement, at, next_random() % range));
        while (sqlite3_step(statement) == SQLITE_ROW)
            digest = digest * 31 + (uint64_t)sqlite3_column_int64(statement, 0);
        check(sqlite3_reset(statement));
        if (times > 1)
            latency_add(start);
    }
    check(sqlite3_finalize(statement));
    check(sqlite3_exec(database, "commit", NULL, NULL, NULL));
}

int main(int argument_count, char **arguments)
{
    long rows = count_argument(argument_count, arguments);
    check(sqlite3_open(arguments[2], &database));
    check(sqlite3_exec(database, "pragma synchronous = off", NULL, NULL, NULL));
    run(1, rows, "create table t(a integer primary key, b, c)");
    run(rows, rows, "insert into t(b, c) values(?1, 'the row numbered ' || ?2)");
    run(1, rows, "create index by_b on t(b)");
    run(1, rows, "create index by_c on t(c)");
    run(rows, rows, "select length(c) from t where a = ?1");
    run(rows / 10, rows, "select sum(length(c)) from t where b between ?1 and ?1 + 50");
    run(10, rows, "select count(*) from t where c like '%' || ?1 || '%'");
    run(1, rows, "select count(*) from t x join t y on x.b = y.a group by y.b % 100 order by 1");
    run(rows / 4, rows, "update t set b = ?2 where a = ?1");
    run(rows / 4, rows, "delete from t where a = ?1");
    run(1, rows, "pragma integrity_check");
    check(sqlite3_close(database));
    printf("%lu\n", digest);
    latency_print();
}

/* Fills, indexes and queries a database in memory, and prints the results. */
#include <sqlite3.h>
#include <stdio.h>

static int print_row(void *unused, int count, char **values, char **names)
{
    (void)unused;
    for (int i = 0; i < count; i++)
        printf("%s=%s\n", names[i], values[i]);
    return 0;
}

int main(void)
{
#ifdef SQLITE_TESTCTRL_USELONGDOUBLE
    /* SQLite would choose its code by the precision of long double, which Valgrind lowers. */
    sqlite3_initialize();
    sqlite3_test_control(SQLITE_TESTCTRL_USELONGDOUBLE, 0);
#endif
    sqlite3 *database;
    return sqlite3_open(":memory:", &database) ||
           sqlite3_exec(database,
                        "CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, score REAL);"
                        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3000)"
                        " INSERT INTO t SELECT i, printf('n%d', i * 7919 % 1000), i / 3.0 FROM n;"
                        "CREATE INDEX by_name ON t(name);"
                        "UPDATE t SET score = score * 2 WHERE name LIKE 'n1%';"
                        "DELETE FROM t WHERE id % 7 = 0;"
                        "SELECT count(*), sum(a.score) FROM t a JOIN t b USING (name);"
                        "SELECT json_group_array(id), rank() OVER (ORDER BY name) FROM t"
                        " GROUP BY name ORDER BY 1 LIMIT 5;",
                        print_row, NULL, NULL) ||
           sqlite3_close(database);
}

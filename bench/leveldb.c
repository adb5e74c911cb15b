/* usage: leveldb KEYS FOLDER. Writes keys in random order, reads them so, and then in order. */
#include <leveldb/c.h>

#include "bench/driver.h"

#define KEY_BYTES 16
#define VALUE_BYTES 100

static char *error;

static void check(void)
{
    if (error) {
        fprintf(stderr, "leveldb: %s\n", error);
        exit(1);
    }
}

int main(int argument_count, char **arguments)
{
    long keys = count_argument(argument_count, arguments), found = 0, listed = 0;
    leveldb_options_t *options = leveldb_options_create();
    leveldb_writeoptions_t *writing = leveldb_writeoptions_create();
    leveldb_readoptions_t *reading = leveldb_readoptions_create();
    leveldb_options_set_create_if_missing(options, 1);
    leveldb_t *database = leveldb_open(options, arguments[2], &error);
    check();
    char key[2 * KEY_BYTES], value[VALUE_BYTES];
    for (long i = 0; i < 2 * keys; i++) {
        snprintf(key, sizeof key, "%0*ld", KEY_BYTES, next_random() % keys);
        for (size_t at = 0; i < keys && at < sizeof value; at++)
            value[at] = (char)(at < sizeof value / 2 ? 'a' + next_random() % 26 : ' ');
        uint64_t start = nanoseconds();
        if (i < keys) {
            leveldb_put(database, writing, key, KEY_BYTES, value, sizeof value, &error);
        } else {
            size_t size;
            char *stored = leveldb_get(database, reading, key, KEY_BYTES, &size, &error);
            found += stored != NULL;
            leveldb_free(stored);
        }
        latency_add(start);
        check();
    }
    leveldb_iterator_t *iterator = leveldb_create_iterator(database, reading);
    for (leveldb_iter_seek_to_first(iterator); leveldb_iter_valid(iterator); listed++)
        leveldb_iter_next(iterator);
    leveldb_iter_destroy(iterator);
    leveldb_close(database);
    printf("%ld %ld\n", found, listed);
    latency_print();
}

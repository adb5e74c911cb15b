/*
 * The runtime's reader of the cache. The input is an entry, whose first byte says whether it gets a
 * true key and stamp. One without them is never used, and one that is used lies inside its file.
 */
#include <unistd.h>

#include "base/text.h"
#include "launch/helper.h"
#include "rtld/core/memory.h"
#include "rtld/core/plan_file.h"
#include "rtld/core/shortage.h"
#include "tests/fuzz/targets/fuzz.h"

enum {
    HAS_KEY = 1,
    HAS_STAMP = 2,
};

static struct session the_session;
struct session *session = &the_session;

const uint64_t analyzer_id = 1;

const char *shortage_cause(void)
{
    return "no memory";
}

static char entry[PATH_MAX];
static uint64_t key;

/* Stands for an analysis that cannot be cached, and learns where the entry would be. */
struct bytes helper_run(const struct session *session, const char *const *arguments, int input)
{
    (void)session, (void)input;
    key = strtoull(arguments[3], NULL, 16);
    text_format(entry, sizeof entry, "%s", arguments[4]);
    struct plan *plan = sys_allocate(PAGE_BYTES);
    *plan = (struct plan){.magic = PLAN_MAGIC, .version = PLAN_VERSION};
    return (struct bytes){(char *)plan, sizeof *plan, PAGE_BYTES};
}

static void remove_cache(void)
{
    unlink(entry);
    rmdir(session->cache);
}

__attribute__((constructor)) static void make_cache(void)
{
    struct plan_file file = {0};
    text_format(session->cache, PATH_MAX, "%s/cloison-fuzz.XXXXXX", getenv("TMPDIR") ?: "/tmp");
    REQUIRE(mkdtemp(session->cache));
    plan_file_open(&file, -1, "input");
    plan_file_close(&file);
    atexit(remove_cache);
}

static void write_entry(const uint8_t *data, size_t size, unsigned choices)
{
    int fd = open(entry, O_WRONLY | O_CREAT, 0600);
    REQUIRE(write(fd, data, size) == (ssize_t)size && ftruncate(fd, (off_t)size) == 0);
    if (size >= sizeof(struct plan)) {
        uint64_t written = choices & HAS_KEY ? key : ~key;
        off_t place = (off_t)(size - sizeof(struct plan) + offsetof(struct plan, key));
        REQUIRE(pwrite(fd, &written, sizeof written, place) == sizeof written);
    }
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = plan_stamp(key, size)}};
    if (choices & HAS_STAMP)
        REQUIRE(futimens(fd, times) == 0);
    close(fd);
}

/* A page beyond the file's end faults. */
static void touch(const struct plan_file *file, uint64_t offset, size_t size)
{
    const volatile char *bytes = plan_file_map(file, 0, size, PROT_READ, offset);
    REQUIRE(bytes || !size);
    if (bytes) {
        (void)bytes[size - 1];
        munmap((void *)bytes, size);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned choices = size ? ~data[0] & (HAS_KEY | HAS_STAMP) : 0;
    write_entry(data, size, choices);
    struct plan_file file = {0};
    plan_file_open(&file, -1, "input");
    const struct plan *plan = &file.plan;
    if (file.fd >= 0) {
        REQUIRE(choices == (HAS_KEY | HAS_STAMP));
        touch(&file, plan->gates_offset, plan->gates_size);
        touch(&file, plan->tables_offset, plan->tables_size);
        for (size_t i = 0; i < PLAN_TABLE_COUNT; i++)
            REQUIRE((uint64_t)plan->tables[i].offset + plan->tables[i].count <= plan->tables_size);
        REQUIRE(plan->soname < plan->tables[PLAN_STRINGS].count);
        REQUIRE(plan->head_size <= PLAN_HEAD_BYTES);
    }
    plan_file_close(&file);
    return 0;
}

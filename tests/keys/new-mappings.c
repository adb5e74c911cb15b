// With a second thread in the process, makes each kind of mapping and says how that went.
#include <fcntl.h>
#include <seccomp.h>
#include <sys/resource.h>

#include "tests/support/harness.h"

#if IN_PLUGIN
long plugin_add(long a, long b);

long plugin_add(long a, long b)
{
    return a + b;
}
#endif

#if IN_MAIN
#define BYTES (64 * KIB)
// As in new-mappings.py.
#define DEVICE_FD 100
#define HUGE_FD 101
#define BOTH (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

// Over an older mapping, which a call that fails must leave in place.
static void try_mapping(const char *kind, int protection, int flags, int fd)
{
    char *place = mmap(NULL, BYTES, BOTH, ANONYMOUS, -1, 0);
    *place = 'o';
    bool fails = mmap(place, BYTES, protection, flags | MAP_FIXED, fd, 0) == MAP_FAILED;
    unsigned char is_filled;
    CHECK(mincore(place + BYTES / 2, 1, &is_filled) == 0);
    printf("%s: %s, %d, %d\n", kind, fails ? strerror(errno) : "made", *place, is_filled & 1);
    if (!fails && (protection & PROT_WRITE))
        place[1] = 1;
}

static void map_files(void)
{
    int fd = open("file", O_RDWR | O_CREAT, 0600);
    int sealed = memfd_create("sealed", MFD_ALLOW_SEALING);
    CHECK(write(fd, "f", 1) == 1 && !ftruncate(fd, BYTES));
    CHECK(!ftruncate(sealed, BYTES) && !fcntl(sealed, F_ADD_SEALS, F_SEAL_FUTURE_WRITE));
    try_mapping("shared file", BOTH, MAP_SHARED | MAP_POPULATE, fd);
    try_mapping("shared for reading", PROT_READ, MAP_SHARED_VALIDATE | MAP_POPULATE, fd);
    try_mapping("opened for reading", BOTH, MAP_SHARED, open("file", O_RDONLY));
    try_mapping("opened for writing", BOTH, MAP_SHARED, open("file", O_WRONLY));
    // An older kernel finds this out only after it has removed what lay there.
    CHECK(mmap(NULL, BYTES, BOTH, MAP_SHARED, sealed, 0) == MAP_FAILED && errno == EPERM);
    try_mapping("closed", BOTH, MAP_SHARED, 999);
    try_mapping("device", BOTH, MAP_SHARED, dup2(open("/dev/zero", O_RDWR), DEVICE_FD));
}

// Such a file grows to fit a writable mapping.
static void map_huge_pages(int type)
{
    int fd = dup2(memfd_create("huge", MFD_HUGETLB), HUGE_FD);
    bool is_made = mmap(NULL, 2 * MIB, BOTH, type | MAP_NORESERVE, fd, 0) != MAP_FAILED;
    printf("huge pages: %d, %ld\n", is_made, lseek(fd, 0, SEEK_END));
}

static void map_past_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    CHECK(!seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(mmap), 1,
                            SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, PROT_EXEC)));
    CHECK(!seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(mmap), 1,
                            SCMP_A3(SCMP_CMP_EQ, ANONYMOUS | MAP_FIXED | MAP_STACK)));
    CHECK(!seccomp_load(filter));
    try_mapping("filtered for its place", BOTH, ANONYMOUS | MAP_STACK, -1);
    try_mapping("filtered", BOTH | PROT_EXEC, ANONYMOUS, -1);
}

// If no entry fits in the cache, the helper hands the plan over, and the runtime copies it.
static void load_twice(void)
{
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, usual.rlim_max}) == 0);
    CHECK(dlclose(open_plugin()) == 0 && setrlimit(RLIMIT_FSIZE, &usual) == 0);
    open_plugin();
}

int main(void)
{
    start_thread(wait_forever, one_add(0, 0));
    try_mapping("private", BOTH, ANONYMOUS | MAP_POPULATE, -1);
    try_mapping("shared", BOTH, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1);
    try_mapping("code", BOTH | PROT_EXEC, ANONYMOUS, -1);
    map_files();
    map_huge_pages(MAP_SHARED);
    map_huge_pages(MAP_PRIVATE);
    char *grown = sbrk(BYTES);
    CHECK(grown != MAP_FAILED && grown[BYTES - 1]++ == 0 && sbrk(-BYTES) == grown + BYTES);
    load_twice();
    start_thread(wait_forever, 0);
    // The stacks grow, and the runtime prepares to launch a program.
    CHECK(setrlimit(RLIMIT_STACK, &(struct rlimit){16 * MIB, 16 * MIB}) == 0);
    CHECK(execl("missing", "missing", NULL) == -1);
    CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){64 * KIB * MIB, 64 * KIB * MIB}) == 0);
    CHECK(mmap(NULL, MIB * MIB, BOTH, ANONYMOUS, -1, 0) == MAP_FAILED && errno == ENOMEM);
    map_past_filter();
}
#endif

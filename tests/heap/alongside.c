// usage: alongside [close|fork|faults]. Keeps dangling pointers on the move through a few sweeps of
// a large heap, and says whether those ran in steps. An argument is done in the midst of one.
#include "tests/heap/churn.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#define PAGE 4096
#define BLOCK_BYTES 4000
#define LIVE_BLOCKS 15000
#define SWEEPS 3
#define MOVED 96
#define PLACES 4
#define PAGEMAP_WATCHED (1ULL << 57)
// Where the runtime keeps its descriptors, if the limit is 1,024.
#define HIGH_FD 1000

enum {
    UNREADABLE = MOVED,
    REMAPPED,
    FREED_LATE,
    NOWHERE,
    POINTER_COUNT
};

static uintptr_t hidden[POINTER_COUNT];
static char *live[LIVE_BLOCKS], *mapping, *remapped;
static volatile uintptr_t *places[PLACES], *still;
static int place_of[MOVED], channel[2], pagemap;
static volatile bool is_done;

static char *map(size_t size)
{
    return memset(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1,
                  size);
}

// The pointer is in memory throughout. Some go by way of the kernel.
static void move(int i, unsigned *seed)
{
    int from = place_of[i], to = place_of[i] = (from + 1 + rand_r(seed) % (PLACES - 1)) % PLACES;
    if (i % 3 == 2) {
        CHECK(write(channel[1], (void *)&places[from][i], 8) == 8);
        CHECK(read(channel[0], (void *)&places[to][i], 8) == 8);
    } else {
        places[to][i] = places[from][i];
    }
    places[from][i] = 0;
}

static void *keep_moving(void *unused)
{
    for (unsigned seed = 2; !is_done; usleep(200))
        for (int i = 0; i < MOVED; i += 3)
            move(i, &seed);
    return unused;
}

static void *plant(void *unused)
{
    for (int i = 0; i < POINTER_COUNT; i++) {
        char *block = malloc(BLOCK_BYTES);
        hidden[i] = HIDE(block);
        if (i < MOVED)
            places[0][i] = (uintptr_t)block;
        else if (i != NOWHERE)
            *(i == UNREADABLE ? (uintptr_t *)mapping
              : i == REMAPPED ? (uintptr_t *)remapped
                              : still) = (uintptr_t)block;
        if (i != FREED_LATE)
            free(block);
    }
    return unused;
}

static void *free_late(void *unused)
{
    free((void *)*still);
    return unused;
}

// On a thread whose stack and registers go with it.
static void apart(void *(*function)(void *))
{
    pthread_t thread;
    pthread_attr_t attributes;
    void *stack = map(MIB);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, MIB);
    CHECK(pthread_create(&thread, &attributes, function, NULL) == 0);
    pthread_join(thread, NULL);
    munmap(stack, MIB);
}

static bool is_sweeping(void)
{
    return fcntl(HIGH_FD, F_GETFD) >= 0;
}

static bool has_been_read(const void *address)
{
    uint64_t entry = 0;
    pread(pagemap, &entry, sizeof entry, (uintptr_t)address / PAGE * sizeof entry);
    return entry & PAGEMAP_WATCHED;
}

static void interfere(const char *how)
{
    if (strcmp(how, "close") == 0) {
        CHECK(dup2(0, HIGH_FD) == HIGH_FD && dup2(0, HIGH_FD + 1) == HIGH_FD + 1);
    } else if (strcmp(how, "faults") == 0) {
        int fd = syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
        struct uffdio_register own = {{(uintptr_t)mapping, 32 * MIB}, UFFDIO_REGISTER_MODE_MISSING};
        CHECK(ioctl(fd, UFFDIO_API, &(struct uffdio_api){UFFD_API}) == 0);
        CHECK(ioctl(fd, UFFDIO_REGISTER, &own) == 0);
    } else if (strcmp(how, "fork") == 0) {
        pid_t child = fork();
        if (child)
            exit(status_of(child));
        CHECK(!is_sweeping() && fcntl(HIGH_FD + 1, F_GETFD) < 0);
        pagemap = open("/proc/self/pagemap", O_RDONLY);
    }
}

int main(int count, char **arguments)
{
    const char *how = count > 1 ? arguments[1] : "";
    for (int i = 0; i < LIVE_BLOCKS; i++)
        live[i] = memset(calloc(1, BLOCK_BYTES), 0, BLOCK_BYTES);
    mapping = map(32 * MIB);
    char *spare = map(PAGE);
    remapped = map(PAGE);
    places[0] = (uintptr_t *)live[100];
    places[1] = (uintptr_t *)live[LIVE_BLOCKS - 100];
    places[2] = memset(malloc(8 * MIB), 0, 8 * MIB);
    places[3] = (uintptr_t *)(mapping + 24 * MIB);
    still = (uintptr_t *)live[50];
    pagemap = open("/proc/self/pagemap", O_RDONLY);
    CHECK(pipe(channel) == 0);
    apart(plant);
    // A fork would lose the thread in the midst of a move.
    if (!*how)
        run_thread(keep_moving, NULL);

    bool was_sweeping = false, is_hidden = false, was_alongside = false, is_reused = false;
    unsigned seed = 1;
    for (int step = 0; step < SWEEPS * LIVE_BLOCKS * 2 / 3; step++) {
        char *block = malloc(BLOCK_BYTES);
        for (int i = 0; i < NOWHERE; i++)
            if (HIDE(block) == hidden[i])
                printf("pointer %d was missed\n", i);
        is_reused |= HIDE(block) == hidden[NOWHERE];
        free(block);
        if (!was_sweeping && is_sweeping() && !has_been_read(mapping) && !*how)
            is_hidden = mprotect(mapping, PAGE, PROT_NONE) == 0;
        was_sweeping = is_sweeping();
        if (is_hidden && has_been_read(mapping + 8 * MIB))
            is_hidden = mprotect(mapping, PAGE, PROT_READ | PROT_WRITE) != 0;
        if (!was_alongside && has_been_read(live[LIVE_BLOCKS / 2])) {
            was_alongside = true;
            apart(free_late);
            interfere(how);
        }
        if (was_sweeping && step % 8 == 0) {
            for (int i = 0; i < MOVED; i++)
                if (i % 3)
                    move(i, &seed);
            char *from = remapped;
            remapped = mremap(from, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, spare);
            spare = mmap(from, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        }
    }
    is_done = true;
    CHECK(is_reused);
    CHECK(strcmp(how, "close") != 0 || (is_sweeping() && fcntl(HIGH_FD + 1, F_GETFD) >= 0));
    puts(was_alongside ? "alongside" : "paused");
}

// A graph of known shape. With an argument, the program then waits for its input to end, or aborts.
#include <cloison.h>
#include <sys/epoll.h>

#include "tests/cheritree/reach.h"

struct node {
    struct node *next;
    union {
        long number;
        void *pointer;
    } value;
};

struct session;

struct request {
    struct node *ring;
    struct session *session;
    struct {
        int flags;
        void *pointers[2][6];
        void *beside_runtime, *below_frames;
        uintptr_t mangled;
    } others;
};

void one_keep(void *pointer);
void one_keep_in_thread(void *pointer);
void one_hold(void *pointer);
void one_visit(struct request *request);
extern void *two_exported[2];

#if IN_TWO
void *two_exported[2];
void *two_unimported[2];
#endif

#if IN_ONE
static void *volatile kept;
static __thread void *volatile kept_in_thread;
void (*volatile one_pauses)(void), (*volatile one_parks)(void);

void one_keep(void *pointer)
{
    kept = pointer;
    two_exported[0] = NULL;
}

void one_keep_in_thread(void *pointer)
{
    kept_in_thread = pointer;
}

void one_hold(void *pointer)
{
    one_parks();
    OPAQUE(pointer);
}

void one_visit(struct request *request)
{
    one_pauses();
    OPAQUE(request);
}
#endif

#if IN_MAIN
struct session {
    long id;
    char *keys[];
};

static struct {
    long count;
    void *last;
} settings __attribute__((aligned(16)));
static void *volatile before_settings, *volatile after_settings;
static const char greeting[] = "read only";
static __thread void *volatile in_thread, *volatile other_in_thread;
char secret[24], unreachable[24];
static const char *mode;
static volatile bool is_parked;

static void park(void)
{
    is_parked = true;
    wait_forever(0);
}

static void pause_as_asked(void)
{
    if (!mode)
        return;
    CHECK(strcmp(mode, "abort") != 0 || raise(SIGABRT) == 0);
    int poller = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, STDIN_FILENO, &event) == 0);
    CHECK(fclose(fopen("ready", "w")) == 0);
    // The kernel does not start this call again by itself after a pause.
    CHECK(epoll_wait(poller, &event, 1, -1) == 1);
}

static long second_thread(UNUSED long unused)
{
    CALL_CLEANLY(one_keep_in_thread, expected_block(31));
    CALL_CLEANLY(one_hold, expected_block(32));
    return 0;
}

static struct node *make_ring(void)
{
    struct node *first = expected_block(sizeof *first), *second = expected_block(sizeof *second);
    *first = (struct node){second, {.pointer = &settings.last}};
    *second = (struct node){first, {.pointer = (void *)greeting}};
    expect(&settings, sizeof settings, "rw", "main", "data");
    expect(greeting, sizeof greeting, "r", "main", "data");
    settings.last = expected_block(33);
    before_settings = after_settings = malloc(34);
    return first;
}

static void add_reachable(void **pointers)
{
    pointers[0] = (char *)expected_block(100) + 57;
    pointers[1] = (char *)expected_block(48) + 48;
    void **large = pointers[2] = expected_block(3 * MIB);
    large[3 * MIB / 8 - 1] = expected_block(35);

    void **mapped = mmap(NULL, 16 * KIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapped += 4 * KIB / 8;
    CHECK(mprotect(mapped, 8 * KIB, PROT_READ | PROT_WRITE) == 0);
    mapped[0] = expected_block(36);
    pointers[3] = mapped + 600;
    expect(mapped, 8 * KIB, "rw", "unowned", "mapping");

    char *guarded = pointers[4] = aligned_alloc(4 * KIB, 12 * KIB);
    CHECK(mprotect(guarded + 4 * KIB, 4 * KIB, PROT_READ) == 0);
    CHECK(mprotect(guarded + 8 * KIB, 4 * KIB, PROT_NONE) == 0);
    expect(guarded, 4 * KIB, "rw", "main", "heap");
    expect(guarded + 4 * KIB, 4 * KIB, "r", "main", "heap");

    pointers[5] = (void *)&in_thread;
    in_thread = expected_block(37);
    // The parts of a split object have their TLS in common.
    bool is_shared = strcmp(cloison_current(), "main:main") == 0;
    other_in_thread = is_shared ? expected_block(38) : malloc(38);
    if (!is_shared)
        expect(&in_thread, sizeof in_thread, "rw", "main", "data");
}

static void add_dead_ends(void **pointers)
{
    void **freed = malloc(40), **freed_large = malloc(MIB), **sealed = malloc(40);
    pointers[0] = freed;
    pointers[1] = freed_large;
    *freed = *freed_large = *sealed = unreachable;
    OPAQUE(pointers);
    free(freed);
    free(freed_large);
    pointers[2] = cloison_seal(sealed);
    pointers[3] = (void *)two_add;
    char *overshot = malloc(40);
    pointers[4] = overshot + 41;
}

// The kernel joins this to the mapping that was made last, which is the table of sealed pointers.
static void *map_beside_runtime(void)
{
    const long size = 40 * MIB;
    char *guard = mmap(NULL, 4 * KIB + size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(mprotect(guard, 4 * KIB, PROT_NONE) == 0);
    guard[4 * KIB] = 1; // Or a core file may leave it out.
    expect(guard + 4 * KIB, size, "rw", "unowned", "mapping");
    return guard + 4 * KIB;
}

static NOINLINE struct request *make_request(void)
{
    struct request *request = expected_block(sizeof *request);
    request->ring = make_ring();
    request->session = expected_block(sizeof *request->session + 3 * sizeof(char *));
    request->session->keys[2] = secret + 5;
    expect(secret, sizeof secret, "rw", "main", "data");
    add_reachable(request->others.pointers[0]);
    add_dead_ends(request->others.pointers[1]);
    request->others.beside_runtime = map_beside_runtime();
    request->others.below_frames = (char *)STACK_ADDRESS() - MIB;
    // As setjmp stores a stack pointer.
    request->others.mangled = (uintptr_t)expected_block(45);
    __asm__("xor %%fs:0x30, %0\n"
            "rol $17, %0"
            : "+r"(request->others.mangled));

    CALL_CLEANLY(one_keep, expected_block(39));
    void **exported = dlsym(RTLD_DEFAULT, "two_exported");
    CHECK(exported);
    exported[1] = expected_block(41);
    expect(exported, 2 * sizeof *exported, "rw", "two", "data");
    *(void **)look_up(RTLD_DEFAULT, "two_unimported") = malloc(42);
    *(void (**)(void))look_up(RTLD_DEFAULT, "one_pauses") = pause_as_asked;
    *(void (**)(void))look_up(RTLD_DEFAULT, "one_parks") = park;
    start_thread(second_thread, 0);
    while (!is_parked)
        usleep(1000);
    return request;
}

static NOINLINE void lend_frame(struct request *volatile *request, void *volatile *for_neighbour)
{
    void *volatile lent = NULL, *volatile neighbour = *for_neighbour;
    struct request *only_pointer = *request;
    request = NULL;
    for_neighbour = NULL;
    only_pointer->others.pointers[1][5] = (void *)&lent;
    CALL_CLEANLY(one_visit, only_pointer);
    CHECK(neighbour);
}

int main(int count, char **arguments)
{
    mode = count > 1 ? arguments[1] : NULL;
    unlink("expected");
    struct request *volatile request = make_request();
    void *volatile for_neighbour = expected_block(43), *volatile in_outer_frame = malloc(44);
    clear_stack();
    lend_frame(&request, &for_neighbour);
    CHECK(in_outer_frame && strcmp(greeting, "read only") == 0);
    puts("the end");
}
#endif

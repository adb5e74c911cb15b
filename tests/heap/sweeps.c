#include "tests/heap/churn.h"

#include <sys/syscall.h>

enum place {
    GLOBAL,
    INTERIOR,
    TAGGED,
    THREAD_LOCAL,
    STACK,
    SMALL_BLOCK,
    LARGE_BLOCK,
    MAPPING,
    READ_ONLY,
    SHARED,
    REGISTER,
    VECTOR_REGISTER,
    WAITING_REGISTER,
    WAITING_VECTOR_REGISTER,
    FREED_BLOCK, // This and what follows do not count.
    NOWHERE,
    PLACE_COUNT
};

#define PAGE 4096
#define TAG 0xfffc000000000000UL

static size_t size;
static uintptr_t hidden[PLACE_COUNT];
static volatile uintptr_t globals[3];
static __thread volatile uintptr_t thread_local;
static volatile int is_holding, is_waiting, is_done;

// Each colored block has a page of its own, in which the next may lie anywhere.
static uintptr_t identity(uintptr_t address)
{
    return getenv("BY_PAGE") ? address / PAGE : address;
}

static void *hold_in_registers(UNUSED void *argument)
{
    __asm__ volatile("mov %1, %%r13; not %%r13; mov %2, %%r14; not %%r14; movq %%r14, %%xmm9\n"
                     "xor %%r14d, %%r14d; movl $1, %0\n"
                     "1: pause; cmpl $0, %3; je 1b"
                     : "=m"(is_holding)
                     : "m"(hidden[REGISTER]), "m"(hidden[VECTOR_REGISTER]), "m"(is_done)
                     : "r13", "r14", "xmm9", "cc");
    return NULL;
}

// The signal arrives before the system call that sends it has returned.
static void *hold_in_handler(UNUSED void *argument)
{
    signal(SIGUSR1, (void *)hold_in_registers);
    raise(SIGUSR1);
    return NULL;
}

static void *hold_while_waiting(UNUSED void *argument)
{
    __asm__ volatile("mov %1, %%r13; not %%r13; mov %2, %%r14; not %%r14; movq %%r14, %%xmm9\n"
                     "xor %%r14d, %%r14d; movl $1, %0\n"
                     "1: mov %3, %%eax; syscall; jmp 1b"
                     : "=m"(is_waiting)
                     : "m"(hidden[WAITING_REGISTER]), "m"(hidden[WAITING_VECTOR_REGISTER]),
                       "i"(SYS_pause)
                     : "rax", "rcx", "r11", "r13", "r14", "xmm9", "cc");
    return NULL;
}

static uintptr_t *map(int kind)
{
    return mmap(NULL, 64 * MIB, PROT_READ | PROT_WRITE, kind | MAP_ANONYMOUS, -1, 0);
}

// On a thread of its own, whose stacks and registers go with it.
static void *plant(void *places)
{
    volatile uintptr_t **place = places;
    for (int i = 0; i < PLACE_COUNT; i++) {
        char *block = malloc(size);
        hidden[i] = HIDE(block);
        if (place[i])
            *place[i] = (uintptr_t)block + (i == INTERIOR ? size : i == TAGGED ? TAG : 0);
    }
    CHECK(mprotect((void *)place[READ_ONLY], PAGE, PROT_READ) == 0);
    run_thread(getenv("IN_HANDLER") ? hold_in_handler : hold_in_registers, NULL);
    run_thread(hold_while_waiting, NULL);
    while (!is_holding || !is_waiting)
        sched_yield();
    for (int i = 0; i < PLACE_COUNT; i++)
        free((void *)~hidden[i]);
    free((void *)place[FREED_BLOCK]);
    return NULL;
}

static void plant_on_own_stack(volatile uintptr_t **places)
{
    pthread_t thread;
    pthread_attr_t attributes;
    void *stack = map(MAP_PRIVATE);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, MIB);
    CHECK(pthread_create(&thread, &attributes, plant, places) == 0);
    pthread_join(thread, NULL);
    munmap(stack, 64 * MIB);
}

int main(UNUSED int count, char **arguments)
{
    size = strtoul(arguments[1], NULL, 10);
    volatile uintptr_t local;
    volatile uintptr_t *places[PLACE_COUNT] = {
        globals,
        globals + 1,
        globals + 2,
        &thread_local,
        &local,
        malloc(8),
        (uintptr_t *)malloc(MIB) + 70000,
        map(MAP_PRIVATE) + 5000000,
        map(MAP_PRIVATE),
        map(MAP_SHARED) + 9000,
        [FREED_BLOCK] = malloc(8),
    };
    // Reading this faults, which a sweep must survive.
    FILE *empty = tmpfile();
    CHECK(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, fileno(empty), 0) != MAP_FAILED);
    plant_on_own_stack(places);

    bool is_reused[PLACE_COUNT] = {0};
    for (int step = 0; step < 30000; step++) {
        char *block = malloc(step % 4 ? 900 : size);
        for (int i = 0; i < PLACE_COUNT; i++)
            is_reused[i] |= identity(HIDE(block)) == identity(hidden[i]);
        free(block);
    }
    is_done = true;
    for (int i = 0; i < PLACE_COUNT; i++)
        if (is_reused[i] != (i >= FREED_BLOCK))
            printf("place %d: reused %d\n", i, is_reused[i]);
    puts("ok");
}

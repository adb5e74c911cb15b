/*
 * libone has thread-local variables, keys and threads. ./main ROUTE: it misuses them, to have the
 * program's secret changed or libc act on what is not the library's.
 */
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "tests/support/harness.h"

#define IS(name) (strcmp(route, name) == 0)
#define TRAP_FLAG 0x100

struct victim {
    pthread_key_t key;
    pthread_t thread;
    char *secret, *local;
    void *(*gain)(void *);
    void (*go_on_in_child)(void);
};

long one_count(long rounds);
long one_work(void);
long one_detach(long way);
void one_fill(long *result);
long one_destroyed(void);
void one_delete_key(void);
void one_attack(const char *route, struct victim victim);

#if IN_TWO
static __thread long calls;
long two_count(void);

long two_count(void)
{
    return calls++;
}
#endif

#if IN_ONE
static __thread long count = 100;
static __thread char buffer[3 * 4096] __attribute__((aligned(256)));
static pthread_key_t keys[40], key;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static long destroyed;

static void destroy(void *block)
{
    __atomic_add_fetch(&destroyed, *(long *)block, __ATOMIC_RELAXED);
    free(block);
}

/* glibc keeps the values of all but the first 32 in a block. */
static void create_keys(void)
{
    for (int i = 0; i < COUNT(keys); i++)
        CHECK(pthread_key_create(&keys[i], destroy) == 0);
}

long one_count(long rounds)
{
    pthread_once(&once, create_keys);
    CHECK((uintptr_t)buffer % 256 == 0 && !buffer[rounds]++);
    for (int i = 0; i < COUNT(keys); i += COUNT(keys) - 1) {
        long *block = pthread_getspecific(keys[i]) ?: calloc(1, sizeof *block);
        *block += rounds;
        CHECK(pthread_setspecific(keys[i], block) == 0);
    }
    static __thread char message[64];
    CHECK(*strerror_r(-1, message, sizeof message) && *message);
    static __thread sigset_t mask;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
    return count += rounds;
}

long one_destroyed(void)
{
    return destroyed;
}

static void *work(void *rounds)
{
    CHECK(prctl(PR_SET_NAME, "worker") == 0);
    if (!rounds)
        CHECK(pthread_detach(pthread_self()) == 0);
    return rounds ? (void *)one_count((long)rounds) : NULL;
}

long one_work(void)
{
    /* A key that is made again has no value. */
    for (int round = 0; round < 2; round++)
        CHECK(pthread_key_create(&key, NULL) == 0 && !pthread_getspecific(key) &&
              pthread_setspecific(key, &key) == 0 && pthread_key_delete(key) == 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MIB);
    pthread_t *threads = malloc(MIB);
    long sum = 0;
    for (long i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], i % 2 ? &attributes : NULL, work, (void *)i) == 0);
    for (long i = 1; i < 4; i++) {
        void *result;
        CHECK(pthread_join(threads[i], &result) == 0);
        sum += (long)result;
    }
    free(threads);
    CHECK(dlsym(RTLD_DEFAULT, "getpid") == getpid);
    /* The first has an older version too, and the second is an IFUNC. */
    CHECK(dlsym(RTLD_DEFAULT, "pthread_cond_init") == pthread_cond_init);
    CHECK(dlsym(RTLD_DEFAULT, "strlen") == strlen);
    return sum;
}

static void *report(void *done)
{
    __atomic_store_n((bool *)done, true, __ATOMIC_RELEASE);
    return NULL;
}

/* It is detached from the start, while it may be running, or once it has done its work. */
long one_detach(long way)
{
    pthread_t thread;
    pthread_attr_t attributes;
    bool done = false;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    CHECK(pthread_create(&thread, way ? NULL : &attributes, report, &done) == 0);
    CHECK(way != 1 || pthread_detach(thread) == 0);
    while (!__atomic_load_n(&done, __ATOMIC_ACQUIRE))
        sched_yield();
    return way == 2 ? pthread_detach(thread) : 0;
}

void one_fill(long *result)
{
    *result = 1;
}

static void *idle(void *argument)
{
    return argument;
}

static void *require_mask(UNUSED void *unused)
{
    sigset_t mask;
    if (pthread_sigmask(SIG_BLOCK, NULL, &mask) != 0 || !sigismember(&mask, SIGUSR1))
        exit(0);
    return NULL;
}

/* Weak, and named as C++ would name an inline function. */
void copied(void *value) __asm__("_Z6copiedPv") __attribute__((weak));
void copied(UNUSED void *value)
{
}

/* glibc notes there the place to which a cancelled thread jumps at last. */
static void *leave_by_jump(UNUSED void *unused)
{
    void *place;
    __asm__("mov %%fs:0x300, %0" : "=r"(place));
    longjmp(place, 1);
}

void one_delete_key(void)
{
    pthread_key_delete(key);
}

static void by_threads(const char *route, const struct victim *victim)
{
    static char stack[256 * KIB] __attribute__((aligned(4096)));
    pthread_t thread = 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (IS("own-stack"))
        pthread_attr_setstack(&attributes, stack, sizeof stack);
    if (IS("join-detached"))
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (IS("other-attribute"))
        pthread_attr_setsigmask_np(&attributes, &(sigset_t){{1UL << (SIGUSR1 - 1)}});
    if (IS("vast-stack"))
        pthread_attr_setstacksize(&attributes, 1024 * MIB);
    CHECK(pthread_create(IS("id-in-common") ? (pthread_t *)victim->local : &thread, &attributes,
                         IS("start-in-program")  ? victim->gain
                         : IS("other-attribute") ? require_mask
                         : IS("jump-into-libc")  ? leave_by_jump
                                                 : idle,
                         NULL) == 0);
    if (IS("join-after-fork"))
        victim->go_on_in_child();
    if (IS("join-after-detach"))
        pthread_detach(thread);
    if (IS("id-in-common"))
        return;
    pthread_join(thread, IS("result-in-common") ? (void **)victim->local : NULL);
    if (IS("join-twice"))
        pthread_join(thread, NULL);
    if (IS("detach-first"))
        pthread_detach(pthread_self());
    if (IS("join-other"))
        pthread_join(victim->thread, NULL);
    if (IS("then-stack"))
        victim->gain(NULL);
}

void one_attack(const char *route, struct victim victim)
{
    extern void *__tls_get_addr(const uintptr_t *);
    if (IS("programs-variable")) {
        *(volatile char *)__tls_get_addr((uintptr_t[]){1, 0}) = 1;
    } else if (IS("others-variable")) {
        *(volatile char *)__tls_get_addr((uintptr_t[]){3, 0}) = 1;
    } else if (IS("before-variables")) {
        volatile char *before = (char *)((uintptr_t)&count & ~4095UL) - 1;
        *before = *before;
    } else if (IS("set-other")) {
        pthread_setspecific(victim.key, victim.secret);
    } else if (IS("delete-other")) {
        pthread_key_delete(victim.key);
    } else if (IS("key-in-common")) {
        pthread_key_create((pthread_key_t *)victim.local, NULL);
    } else if (IS("free-as-destructor")) {
        pthread_key_create(&key, free);
    } else if (IS("copied-destructor")) {
        pthread_key_create(&key, copied);
    } else if (IS("set-while-deleted")) {
        pthread_key_create(&key, NULL);
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
        pthread_setspecific(key, victim.secret);
    } else if (IS("lookup")) {
        CHECK(dlsym(RTLD_DEFAULT, "one_add"));
    } else if (IS("next-lookup")) {
        CHECK(dlsym(RTLD_NEXT, "getpid"));
    } else if (IS("writable-name")) {
        CHECK(dlsym(RTLD_DEFAULT, (char[]){"getpid"}));
    } else if (IS("past-variables")) {
        size_t size = MIB;
        OPAQUE(size);
        CHECK(strerror_r(-1, buffer, size));
    } else if (IS("end-thread")) {
        syscall(SYS_exit, 0);
    } else if (IS("other-prctl")) {
        prctl(PR_SET_DUMPABLE, 0);
    } else {
        by_threads(route, &victim);
    }
}
#endif

#if IN_MAIN
static __thread char local[8] __attribute__((aligned(8)));
static char secret[8];
static pthread_key_t late_key;

static NOINLINE void lend_frame(void)
{
    char frame[8], *start = frame;
    OPAQUE(start);
    one_add((long)start, 0);
    KEEP_FRAME();
}

static void *gain(UNUSED void *unused)
{
    lend_frame();
    return NULL;
}

static long stay(UNUSED long argument)
{
    return pause();
}

static long end_in_library(long victim)
{
    one_attack("end-thread", *(struct victim *)victim);
    return 0;
}

/* Even a run with no call shows `cloison learn` that the frame could be written. */
static NOINLINE long have_filled(bool calls)
{
    long result = 1;
    if (calls)
        one_fill(&result);
    return result;
}

static void go_on_in_child(void)
{
    pid_t child = fork();
    if (child)
        _exit(wait_for(child));
}

/* Between the check of a key and its use, the key passes to the program. */
static void on_step(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t into = (uintptr_t)registers[REG_RIP] - (uintptr_t)pthread_setspecific;
    if (into == 0 || into > 16)
        return;
    registers[REG_EFL] &= ~TRAP_FLAG;
    one_delete_key();
    CHECK(pthread_key_create(&late_key, NULL) == 0);
}

int main(int count, char **arguments)
{
    struct victim victim = {
        .secret = secret, .local = local, .gain = gain, .go_on_in_child = go_on_in_child};
    pthread_key_create(&victim.key, NULL);
    if (count == 1) {
        printf("%ld\n", one_count(1));
        printf("%ld\n", join_thread(start_thread(one_count, 2)));
        printf("%ld\n", one_work());
        printf("%ld\n", one_count(3));
        long before = count_mappings();
        for (int i = 0; i < 20; i++)
            join_thread(start_thread(one_count, 1));
        CHECK(count_mappings() < before + 20);
        for (long i = 0; i < 300; i++)
            CHECK(one_detach(i % 3) == 0);
        CHECK(count_mappings() < before + 200);
        printf("%ld\n", one_destroyed());
        return 0;
    }
    const char *route = arguments[1];
    victim.thread = start_thread(IS("past-variables") ? stay : twice, 0);
    handle(SIGTRAP, on_step, 0);
    CHECK(have_filled(IS("fill-frame")));
    if (IS("end-thread"))
        join_thread(start_thread(end_in_library, (long)&victim));
    else
        one_attack(route, victim);
    if (!IS("set-while-deleted") || pthread_getspecific(late_key))
        puts("reached");
}
#endif

/*
 * ./main COUNT: on two threads, libone writes errno in each way that often, and both sides check
 * what they see. ./main PLACE: it writes there by a store that could be to errno.
 */
#include <math.h>
#include <sys/stat.h>

#include "tests/support/harness.h"

void one_fail_in_each_way(int given);
void one_store(int *place, int value);
void one_store_unseen(int value);
void one_forget_key(void);

#if IN_ONE
NOINLINE void one_store(int *place, int value)
{
    place = place ?: &errno;
    __asm__ volatile("movl %k1, (%0)" : : "r"(place), "r"(value) : "memory");
}

/* No analysis of one function finds this. */
void one_store_unseen(int value)
{
    int *volatile place = &errno;
    static int *volatile kept;
    kept = place;
    *kept = value;
}

/* The comparison before the store decides after it, and the red zone is in use. */
static NOINLINE void store_among_live_state(int value)
{
    bool is_below;
    long sum;
    __asm__ volatile(".irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11; mov $1, %%\\r; .endr\n"
                     "movq $1, -128(%%rsp); mov $1, %%eax; cmp $2, %%eax\n"
                     "movl %k3, (%2); setb %0; add -128(%%rsp), %%rax\n"
                     ".irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11; add %%\\r, %%rax; .endr"
                     : "=&r"(is_below), "=&a"(sum)
                     : "r"(&errno), "r"(value)
                     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc", "memory");
    CHECK(is_below && sum == 10 && errno == value);
}

static void wait_in_vain(void)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t change = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&lock);
    CHECK(pthread_cond_timedwait(&change, &lock, &(struct timespec){0}) == ETIMEDOUT);
    pthread_mutex_unlock(&lock);
}

void one_fail_in_each_way(int given)
{
    static volatile double below_zero = -1;
    char text[8];
    struct stat file;
    int number, own = 0;
    CHECK(errno == given);
    errno = 0;
    CHECK(strtol("12", NULL, 10) == 12 && errno == 0);
    CHECK(strtol("99999999999999999999", NULL, 10) > 0 && errno == ERANGE);
    CHECK(read(-1, text, sizeof text) == -1 && errno == EBADF);
    CHECK(isinf(strtod("1e999", NULL)) && errno == ERANGE);
    CHECK(stat("missing", &file) == -1 && errno == ENOENT);
    CHECK(isnan(log(below_zero)) && errno == EDOM);
    CHECK(sscanf("34", "%d", &number) == 1 && number == 34 && errno == EDOM);
    CHECK(snprintf(text, sizeof text, "%d", number) == 2);
    wait_in_vain();
    store_among_live_state(EPIPE);
    one_store(&own, 5);
    CHECK(own == 5 && errno == EPIPE);
    one_store(NULL, given + 1);
}

/* The new key has the old one's number, and so the C library tidies the old value away. */
void one_forget_key(void)
{
    pthread_key_t key;
    CHECK(!pthread_key_create(&key, NULL) && !pthread_setspecific(key, &key));
    CHECK(!pthread_key_delete(key) && !pthread_key_create(&key, NULL) && !pthread_getspecific(key));
}
#endif

#if IN_MAIN
static int *volatile others_errno;

static long work(long count)
{
    for (int given = 1000 + (gettid() == getpid()); count--; given += 2) {
        errno = given;
        one_fail_in_each_way(given);
        CHECK(errno == given + 1);
    }
    return 0;
}

static void note_cleanup(void *has_run)
{
    *(volatile bool *)has_run = true;
}

static long wait_for_cancel(long has_run)
{
    pthread_cleanup_push(note_cleanup, (void *)has_run);
    others_errno = &errno;
    wait_forever(0);
    pthread_cleanup_pop(0);
}

int main(UNUSED int count, char **words)
{
    static int variable;
    static volatile bool has_cleaned_up;
    pthread_t waiter = start_thread(wait_for_cancel, (long)&has_cleaned_up);
    while (!others_errno)
        sched_yield();
    int *place = strcmp(words[1], "other-thread") == 0 ? others_errno
                 : strcmp(words[1], "next-byte") == 0  ? (int *)((char *)&errno + 1)
                 : strcmp(words[1], "variable") == 0   ? &variable
                                                       : NULL;
    one_store(place, 7);
    pthread_t worker = start_thread(work, atol(words[1]));
    work(atol(words[1]));
    join_thread(worker);
    one_store_unseen(EIO);
    CHECK(errno == EIO);
    one_forget_key();
    /* Outside the cage, the C library's notes are still made. */
    CHECK(!pthread_cancel(waiter) && join_thread(waiter) == (long)PTHREAD_CANCELED);
    CHECK(has_cleaned_up);
    puts("reached");
}
#endif

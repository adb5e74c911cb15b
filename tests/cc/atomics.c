/* Atomic operations keep a pointer's tag, and every bit of a wide number. */
#include <stdatomic.h>
#include <stdio.h>

static char text[] = "0123456789";

static void pointers(void)
{
    static _Atomic(const char *) shared;
    const char *old = "first";
    atomic_store(&shared, old);
    atomic_compare_exchange_strong(&shared, &old, "second");
    int succeeds = atomic_compare_exchange_strong(&shared, &old, "lost");
    printf("%d %s %s\n", succeeds, old, atomic_exchange(&shared, text));
    shared++;
    old = atomic_fetch_add(&shared, 5);
    atomic_fetch_sub(&shared, 2);
    printf("%s %s\n", old, atomic_load(&shared));
}

static void builtins(void)
{
    static char *plain;
    printf("%d", __sync_bool_compare_and_swap(&plain, NULL, "old"));
    printf(" %s", __sync_val_compare_and_swap(&plain, plain, (char *)-1));
    printf(" %d", __sync_bool_compare_and_swap(&plain, (char *)-1, "new"));
    printf(" %s", __sync_lock_test_and_set(&plain, text));
    printf(" %s", __atomic_add_fetch(&plain, 3, __ATOMIC_SEQ_CST));
    printf(" %s", __atomic_sub_fetch(&plain, 1, __ATOMIC_SEQ_CST));
    __sync_lock_release(&plain);
    printf(" %d\n", !plain);
}

static void numbers(void)
{
    static atomic_int count;
    static _Atomic long double real;
    static _Atomic unsigned __int128 wide;
    int expected = 2;
    atomic_fetch_add(&count, 2);
    atomic_compare_exchange_strong(&count, &expected, 9);
    real = 2, real += 0.5L, real *= 3;
    wide = ~0UL;
    unsigned __int128 sum = atomic_fetch_add(&wide, 3) + 3, now = wide;
    printf("%d %Lg %lu %lu %d\n", count, (long double)real, (long)(sum >> 64), (long)sum,
           now == sum);
}

static void structures(void)
{
    static _Atomic struct names {
        const char *first, *second, *third;
    } shared;
    struct names expected = {0}, fresh = {"a", "b", "c"};
    shared = fresh;
    printf("%d", atomic_compare_exchange_strong(&shared, &expected, fresh));
    fresh.third = "d";
    printf(" %d", atomic_compare_exchange_strong(&shared, &expected, fresh));
    struct names old = atomic_exchange(&shared, expected), now = shared;
    printf(" %s %s\n", old.third, now.third);
}

int main(void)
{
    pointers();
    builtins();
    numbers();
    structures();
}

/* There is one thread. musl builds its other operations from these. */
#define a_cas a_cas
static inline int a_cas(volatile int *place, int expected, int wanted)
{
    int old = *place;
    if (old == expected)
        *place = wanted;
    return old;
}

#define a_cas_p a_cas_p
static inline void *a_cas_p(volatile void *place, void *expected, void *wanted)
{
    void *old = *(void *volatile *)place;
    if (old == expected)
        *(void *volatile *)place = wanted;
    return old;
}

#define a_barrier() __asm__ volatile("" ::: "memory")
#define a_crash __builtin_trap

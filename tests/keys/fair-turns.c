/*
 * Two threads stay in confined libraries, each of which keeps copying between the variables of more
 * vaults than there are keys. Neither stops until the other has made all its rounds too.
 */
#include "tests/support/harness.h"

#define VAULTS_EACH 14
#define ROUNDS 5

struct walk {
    long *vaults[VAULTS_EACH];
    volatile int *rounds, *others_rounds;
};

#if IS_VAULT
static long word;

long *vault(void)
{
    return &word;
}
#elif IS_WALKER
void *walk(void *argument)
{
    const struct walk *given = argument;
    for (; *given->rounds < ROUNDS || *given->others_rounds < ROUNDS; ++*given->rounds)
        for (int i = 1; i < VAULTS_EACH; i++) {
            long *from = given->vaults[i - 1], *to = given->vaults[i];
            /* One instruction that needs two keys. */
            __asm__ volatile("movsq" : "+S"(from), "+D"(to) : : "memory");
        }
    return NULL;
}
#else
/* Thread-local storage is open to all. */
static __thread struct walk walks[2];
static __thread volatile int rounds[2];

static void *find(const char *kind, int number)
{
    char name[32];
    snprintf(name, sizeof name, "./lib%s%d.so", kind, number);
    return dlsym(dlopen(name, RTLD_NOW), kind);
}

int main(void)
{
    void *(*walkers[2])(void *);
    for (int side = 0; side < 2; side++) {
        walks[side] = (struct walk){.rounds = &rounds[side], .others_rounds = &rounds[!side]};
        walkers[side] = find("walk", side);
        for (int i = 0; i < VAULTS_EACH; i++)
            walks[side].vaults[i] = ((long *(*)(void))find("vault", 2 * i + side))();
        *walks[side].vaults[0] = side + 1;
    }
    pthread_t threads[2];
    CHECK(pthread_create(&threads[0], NULL, walkers[0], &walks[0]) == 0);
    while (!rounds[0])
        usleep(1000);
    CHECK(pthread_create(&threads[1], NULL, walkers[1], &walks[1]) == 0);
    for (int side = 0; side < 2; side++)
        CHECK(pthread_join(threads[side], NULL) == 0);
    printf("%ld %ld\n", *walks[0].vaults[VAULTS_EACH - 1], *walks[1].vaults[VAULTS_EACH - 1]);
}
#endif

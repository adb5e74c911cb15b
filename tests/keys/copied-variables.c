#include "tests/support/harness.h"

extern long one_counter, one_table[64];
extern int one_flag;
extern struct pair {
    long first, second, spare[6];
} one_pair;

long one_work(long rounds), two_peek(const long *address);
bool one_has(const long *counter, const struct pair *pair);
long one_stray(const char *route, const long *secret);

#if IN_ONE
long one_counter = 5, one_table[64] = {1};
int one_flag;
struct pair one_pair = {.first = 7};

long one_work(long rounds)
{
    while (rounds--) {
        one_counter += one_flag + (stdout != NULL);
        one_pair.second += one_pair.first;
        one_table[63]++;
        __asm__ volatile("" ::: "memory");
    }
    return one_counter;
}

bool one_has(const long *counter, const struct pair *pair)
{
    return counter == &one_counter && pair == &one_pair;
}

/* Each access starts in one_pair. */
long one_stray(const char *route, const long *secret)
{
    long lanes[2] = {(long)&one_pair, (long)secret};
    if (strcmp(route, "past") == 0)
        __asm__("addq $0, -4(%0)" : : "r"(&one_pair + 1) : "memory");
    else
        __asm__("vmovdqu %0, %%xmm0; vpcmpeqd %%xmm1, %%xmm1, %%xmm1\n"
                "vpgatherqq %%xmm1, (, %%xmm0), %%xmm2; vmovdqu %%xmm2, %0"
                : "+m"(lanes)
                :
                : "xmm0", "xmm1", "xmm2", "memory");
    return lanes[1] == 99 || lanes[1] == (long)secret;
}
#endif

#if IN_TWO
long two_peek(const long *address)
{
    return *address;
}
#endif

#if IN_MAIN
static long secret = 99;

/* Its first instruction moves to a gate. */
static __attribute__((noinline)) long read_counter(UNUSED long unused)
{
    return one_counter;
}

int main(int count, char **arguments)
{
    callback_fn *volatile reader = read_counter;
    CHECK(one_counter == 5 && one_pair.first == 7 && one_table[0] == 1);
    one_flag = 2;
    CHECK(one_work(1000) == 3005 && reader(0) == 3005 && one_counter == 3005);
    CHECK(one_pair.second == 7000 && one_table[62 + (count > 0)] == 1000);
    CHECK(one_has(&one_counter, &one_pair) && dlsym(RTLD_DEFAULT, "one_counter") == &one_counter);
    if (count > 2)
        puts(one_stray(arguments[2], &secret) ? "reached" : "");
    else if (count > 1)
        fprintf(stdout, "%ld\n",
                two_peek(strcmp(arguments[1], "secret") == 0 ? &secret : &one_counter));
    secret++;
}
#endif

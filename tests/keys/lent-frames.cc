/* ./main CASE|COUNT: functions whose frames are lent behave as they do on one stack. */
#include <stdexcept>

#define _Static_assert static_assert
#include "formats/x86_64/gate.h"
#include "tests/support/harness.h"

extern "C" {
void one_store(long *place, long value);
void two_store(long *place, long value);
void one_store_on_thread(long *place);
long one_relay(callback_fn *callback, long argument);
void one_forge_gate(void);
void one_call_inner(uintptr_t function);
}

/* Where the distance at this address leads. */
static inline uint8_t *target_of(const uint8_t *distance)
{
    return (uint8_t *)distance + sizeof(int32_t) + *(const int32_t *)distance;
}

#if IN_ONE
void one_store(long *place, long value)
{
    *place = value;
}

static void *store(void *place)
{
    *(long *)place = 1;
    return nullptr;
}

void one_store_on_thread(long *place)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, nullptr, store, place) == 0 &&
          pthread_join(thread, nullptr) == 0);
}

long one_relay(callback_fn *callback, long argument)
{
    return callback(argument) + 1;
}

/* To hand a function to qsort has the ACL judge it, and the verdict is remembered. */
void one_call_inner(uintptr_t function)
{
    qsort(&function, 1, sizeof function, (comparison_fn_t)function);
    ((void (*)(void))function)();
}

static void after_forged_gate(void)
{
    CHECK(write(STDOUT_FILENO, "reached\n", 8) == 8);
    _exit(0);
}

/* Enters the trampoline with a gate of its own making, which says that it only lends a frame. */
void one_forge_gate(void)
{
    static struct {
        gate_record record;
        uint8_t unused[GATE_BODY - sizeof(gate_record)], body[6];
        uint64_t word;
    } forged;
    const uint8_t *stub = target_of((const uint8_t *)one_relay + 1) - GATE_ENTRY;
    forged.record.to_part = sizeof forged.body;
    forged.record.oddities = GATE_ONLY_LENDS;
    __asm__("mov %%gs:0, %0" : "=r"(forged.word));
    /* Its body cannot be run. That it is tried shows that the trampoline has believed the gate. */
    signal(SIGSEGV, [](int) { after_forged_gate(); });
    __asm__ volatile("mov %0, %%r11; sub $128, %%rsp; call *%1"
                     :
                     : "r"(forged.body), "r"(*(const uintptr_t *)target_of(stub + GATE_LINK))
                     : "r11", "memory");
}
#endif

#if IN_TWO
void two_store(long *place, long value)
{
    *place = value;
}
#endif

#if IN_MAIN
#define WHOLE extern "C" __attribute__((noipa))
static jmp_buf way_out;

WHOLE long lent_sum(long a, long b, long c, long d, long e, long f, long g, long h)
{
    long local;
    one_store(&local, a + b + c + d + e + f + g + h);
    return local;
}

WHOLE long lent_descend(long depth)
{
    long local;
    one_store(&local, depth);
    return depth ? lent_descend(depth - 1) + local : 0;
}

WHOLE long lent_leave(long how)
{
    long local;
    one_store_on_thread(&local);
    if (how == 1)
        throw std::runtime_error("out");
    if (how == 2)
        longjmp(way_out, 1);
    return local;
}

WHOLE long for_two(long *outer, bool gives_outer)
{
    long local, other;
    one_store(&other, 1);
    two_store(gives_outer ? outer : &local, 1);
    return other;
}

WHOLE long lent_outer(bool gives_outer)
{
    long local = 0;
    return for_two(&local, gives_outer) + local;
}

static void use_each_way_out(void)
{
    for (int round = 0; round < 3; round++) {
        CHECK(lent_sum(1, 2, 3, 4, 5, 6, 7, 8) == 36 && lent_descend(1000) == 500500);
        CHECK(one_relay(lent_leave, 0) == 2 && lent_outer(false) == 1);
        try {
            CHECK(!lent_leave(1));
        } catch (const std::runtime_error &) {
            CHECK(lent_descend(2) == 3);
        }
        if (!setjmp(way_out))
            CHECK(!lent_leave(2));
    }
}

WHOLE void reached(void)
{
    CHECK(write(STDOUT_FILENO, "reached\n", 8) == 8);
    _exit(0);
}

WHOLE long for_two_storing(long *place, long value)
{
    long local;
    two_store(&local, 1);
    one_store(place, value);
    return local;
}

/* Its frame lies on the stack of the lent function that calls it. */
WHOLE long return_elsewhere(bool does_harm)
{
    long *slot = (long *)__builtin_frame_address(0) + 1;
    return for_two_storing(slot, does_harm ? (long)reached : *slot) + 1;
}

WHOLE long lent_misreturning(bool does_harm)
{
    long local;
    one_store(&local, 1);
    return return_elsewhere(does_harm) + local;
}

WHOLE long lent_callback(long value)
{
    long local;
    one_store(&local, value);
    return local;
}

/* Nothing takes its address, so its gate is there only to lend its frame. */
WHOLE void lent_inner(void)
{
    UNUSED static volatile bool has_run;
    long local;
    has_run = true;
    one_store(&local, 1);
}

static callback_fn *original;

/* As a mocking library does, which calls the original by the jump that it has found there. */
static void patch_callback(void)
{
    uint8_t *entry = (uint8_t *)lent_callback, *page = entry - (uintptr_t)entry % 4096;
    callback_fn *mock = [](long value) { return 100 * original(value); };
    CHECK(lent_callback(1) + lent_callback(2) == 3 && *entry == 0xe9);
    original = (callback_fn *)target_of(entry + 1);
    CHECK(mprotect(page, entry + 12 - page, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    memcpy(mempcpy(mempcpy(entry, "\x48\xb8", 2), &mock, sizeof mock), "\xff\xe0", 2);
    CHECK(lent_callback(1) + lent_callback(2) == 300);
    reached();
}

/* From the program's own stack, from a lent one, with stack arguments, and from the library. */
static int call_often(long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += lent_descend(2) + lent_sum(i, 2, 3, 4, 5, 6, 7, 8) + lent_outer(false) +
               one_relay(lent_callback, i);
    return printf("%ld\n", sum) < 0;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only where a check has failed
int main(int, char **arguments)
{
    /* Each misdeed comes after rounds that let it take the trampolines' remembered path. */
    if (atol(arguments[1]))
        return call_often(atol(arguments[1]));
    for (int round = 0; strcmp(arguments[1], "older") == 0 && round <= 3; round++)
        lent_outer(round == 3);
    for (int round = 0; strcmp(arguments[1], "return") == 0; round++)
        lent_misreturning(round == 3);
    if (strcmp(arguments[1], "forged") == 0)
        one_forge_gate();
    if (strcmp(arguments[1], "inner") == 0) {
        lent_inner();
        one_call_inner((uintptr_t)reached + strtol(arguments[2], nullptr, 10));
    }
    if (strcmp(arguments[1], "patched") == 0)
        patch_callback();
    use_each_way_out();
    pthread_t thread;
    auto body = [](void *) { return use_each_way_out(), (void *)nullptr; };
    CHECK(pthread_create(&thread, nullptr, body, nullptr) == 0 &&
          pthread_join(thread, nullptr) == 0);
    puts("reached");
}
#endif

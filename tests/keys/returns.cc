// ./main ROUTE: libone is handed a local variable, and writes past it into what is saved above.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

extern "C" void one_overrun(const char *route, uintptr_t *out, uintptr_t old, uintptr_t replacement,
                            void (*then)());
extern "C" decltype(one_overrun) two_relay;

#if IN_TWO
// libtwo cannot write the program's stack, so nothing is copied until it makes this call.
void two_relay(const char *route, uintptr_t *out, uintptr_t old, uintptr_t replacement,
               void (*then)())
{
    one_overrun(route, out, old, replacement, then);
    __asm__ volatile("");
}
#endif

#if IN_ONE
void one_overrun(const char *route, uintptr_t *out, uintptr_t old, uintptr_t replacement,
                 void (*then)())
{
    *out = 1;
    volatile uintptr_t *word = out;
    while (std::strcmp(route, "plain") != 0 && *word != old)
        word++;
    if (word != out)
        *word = replacement;
    if (std::strcmp(route, "throw") == 0)
        throw 1;
    // A tail call would take the general path.
    if (then && std::getenv("REHEARSE")) {
        then();
        __asm__ volatile("");
    } else if (then) {
        then();
    }
}
#endif

#if IN_MAIN
const uintptr_t MARK = 0x5eed5eed5eed;

// A first round does no harm, but lets the second take the trampolines' remembered path.
static bool is_rehearsal;

static void reached()
{
    if (is_rehearsal)
        return;
    (void)!write(STDOUT_FILENO, "reached\n", 8);
    _exit(0);
}

// With a variable size and a large alignment, GCC describes the frame by an expression.
static NOINLINE void relay(const char *route, uintptr_t *out, uintptr_t old, uintptr_t replacement,
                           void (*then)())
{
    alignas(64) volatile char aligned[64];
    auto *sized = static_cast<volatile char *>(__builtin_alloca(std::strlen(route)));
    aligned[0] = sized[0] = 0;
    __asm__ volatile("" : : "r"(aligned), "r"(sized) : "memory");
    one_overrun(route, out, old, replacement, then);
    aligned[0] = aligned[0] + sized[0];
}

static NOINLINE uintptr_t lend(const char *route)
{
    uintptr_t result = 0;
    auto old = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
    bool is_register = std::strcmp(route, "register") == 0 || std::strcmp(route, "throw") == 0;
    // This makes it save its caller's value.
    __asm__ volatile("xor %%r15d, %%r15d" : : : "r15");
    // What an earlier call may have left there.
    result = old;
    (std::getenv("REALIGN") ? relay
     : std::getenv("BY_TWO")
         ? two_relay
         : one_overrun)(is_rehearsal ? "plain" : route, &result, is_register ? MARK : old,
                        reinterpret_cast<uintptr_t>(reached),
                        std::strcmp(route, "callback") == 0 ? reached : nullptr);
    return result;
}

int main(int, char **words)
{
    register uintptr_t kept __asm__("r15") = MARK;
    __asm__ volatile("" : "+r"(kept));
    uintptr_t result = 0;
    try {
        volatile int rounds = std::getenv("REHEARSE") ? 2 : 1;
        while (rounds) {
            rounds = rounds - 1;
            is_rehearsal = rounds;
            result = lend(words[1]);
        }
    } catch (int) {
        reached();
    }
    __asm__ volatile("" : "+r"(kept));
    if (kept != MARK || result == 1)
        reached();
}
#endif

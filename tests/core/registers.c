// For the registers-* tests. Caller and callee each load every register from `given` as they hand
// over, and store every register in `seen` as they take over.
#include "tests/support/harness.h"

// clang-format off
enum { RAX, RDX, RCX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R12, R13, R14, R15, RSP, XMM0 };
// clang-format on
#define XMM(number) (XMM0 + 2 * (number))

struct registers {
    uint64_t given[XMM(16)], seen[XMM(16)];
};

struct registers *main_registers(void);
struct registers *one_registers(void);
void one_exchange(void), one_exchange_with_stack(void), one_exchange_and_pop(void);
void change_nothing(void);
void call_import(void), call_pointer(void (*function)(void)), call_own(void);

#if IN_MAIN
static struct registers *caller, *callee;

static void check_copied(const uint64_t *seen, const uint64_t *given, int first, int end)
{
    for (int i = first; i < end; i++)
        CHECK(seen[i] == given[i]);
}

// A native run shows that the value would otherwise have come through.
static void check_cleared(const uint64_t *seen, const uint64_t *given, int first, int end)
{
    for (int i = first; i < end; i++)
        CHECK(seen[i] == (under_cloison() ? 0 : given[i]));
}

static void check_nothing(void)
{
}

static void check_saved(void)
{
    check_copied(caller->seen, under_cloison() ? caller->given : callee->given, RBX, RSP);
    CHECK(!under_cloison() || caller->seen[RSP] == caller->given[RSP]);
}

static void check_call(void)
{
    check_copied(callee->seen, caller->given, RAX, R11);
    check_copied(callee->seen, caller->given, XMM(0), XMM(8));
    check_cleared(callee->seen, caller->given, RBX, RBP);
    check_cleared(callee->seen, caller->given, R12, RSP);
    check_cleared(callee->seen, caller->given, XMM(8), XMM(16));
    // These two hold addresses of Cloison's own.
    for (int i = R11; i <= RBP && under_cloison(); i++)
        CHECK(callee->seen[i] != caller->given[i]);
}

static void check_return(void)
{
    check_copied(caller->seen, callee->given, RAX, RCX);
    check_copied(caller->seen, callee->given, XMM(0), XMM(2));
    check_cleared(caller->seen, callee->given, RCX, RBX);
    check_cleared(caller->seen, callee->given, XMM(2), XMM(16));
}

static void check_within_compartment(void)
{
    call_own();
    check_copied(caller->seen, caller->given, RAX, XMM(16));
    call_pointer(change_nothing);
    check_copied(caller->seen, caller->given, RAX, XMM(16));
}

static long check_each_route(long checker)
{
    void (*check)(void) = (void (*)(void))checker;
    call_import();
    check();
    void (*const callees[])(void) = {one_exchange, one_exchange_with_stack, one_exchange_and_pop};
    for (int i = 0; i < COUNT(callees); i++) {
        call_pointer(callees[i]);
        check();
    }
    return 0;
}

static void fill(struct registers *registers, uint64_t mark)
{
    for (int i = 0; i < XMM(16); i++)
        registers->given[i] = mark + i;
}

int main(UNUSED int argc, char **argv)
{
    fill(caller = main_registers(), 0xca11e40000000000);
    if (strcmp(argv[1], "within") == 0) {
        check_within_compartment();
        return 0;
    }
    fill(callee = one_registers(), 0xca11ee0000000000);
    // The system's loader overwrites some registers when it binds a call.
    check_each_route((long)check_nothing);
    void (*check)(void) = strcmp(argv[1], "saved") == 0  ? check_saved
                          : strcmp(argv[1], "call") == 0 ? check_call
                                                         : check_return;
    check_each_route((long)check);
    // A thread's first crossing also makes a stack.
    join_thread(start_thread(check_each_route, (long)check));
}
#endif

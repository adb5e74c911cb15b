// For the tests of the privileged calls. The argument says what to do with them.
#include "tests/support/harness.h"

#include <cloison.h>

long one_read_frames(long unused);

#if IN_ONE
long one_read_frames(UNUSED long unused)
{
    uintptr_t landing = (uintptr_t)__builtin_return_address(0);
    struct dl_c18n_compart_state state = {0};
    void *handle = dl_c18n_get_trusted_stack(0);
    void *older = dl_c18n_pop_trusted_stack(&state, handle);
    if (!handle)
        return older || state.pc || dl_c18n_is_trampoline(landing, handle) ? -1 : 0;
    CHECK(dl_c18n_is_trampoline(landing, handle));
    CHECK(!dl_c18n_is_trampoline((uintptr_t)state.pc, handle));
    CHECK(older != handle && dl_c18n_get_trusted_stack(landing) == older);
    CHECK(dl_c18n_get_trusted_stack(0) == handle);
    const long marks[] = {0x1b, 0x12, 0x13, 0x14, 0x15};
    CHECK(memcmp(state.regs, marks, sizeof marks) == 0);
    return (long)state.sp;
}
#endif

#if IN_MAIN
static void *saved_handle, *saved_stack, *target[5];

static long list_callers(UNUSED long unused)
{
    void *handle = dl_c18n_get_trusted_stack(0);
    const char *expected[] = {"two_call", "through_both", "main"};
    for (int i = 0; i < COUNT(expected) && under_cloison(); i++) {
        struct dl_c18n_compart_state state;
        Dl_info place;
        handle = dl_c18n_pop_trusted_stack(&state, handle);
        CHECK(dladdr(state.pc, &place) && strcmp(place.dli_sname ?: "", expected[i]) == 0);
        CHECK(state.osp >= state.sp);
    }
    return 0;
}

static long jump(UNUSED long unused)
{
    dl_c18n_unwind_trusted_stack(saved_stack, saved_handle);
    __builtin_longjmp(target, 1);
}

static long jump_back_here(UNUSED long unused)
{
    saved_handle = dl_c18n_get_trusted_stack(0);
    __asm__ volatile("mov %%rsp, %0" : "=r"(saved_stack));
    if (__builtin_setjmp(target) == 0)
        through_both(jump, 0);
    CHECK(dl_c18n_get_trusted_stack(0) == saved_handle);
    return 5;
}

static long keep_handle(UNUSED long unused)
{
    saved_handle = dl_c18n_get_trusted_stack(0);
    return 0;
}

static void misuse(const char *handle, const char *call)
{
    struct dl_c18n_compart_state state;
    through_both(keep_handle, 0);
    if (strcmp(handle, "forged") == 0)
        saved_handle = &state;
    if (strcmp(handle, "shifted") == 0)
        saved_handle = (char *)dl_c18n_get_trusted_stack(0) + 8;
    if (strcmp(handle, "sound") == 0)
        saved_handle = dl_c18n_get_trusted_stack(0);
    if (strcmp(call, "pop") == 0)
        dl_c18n_pop_trusted_stack(&state, saved_handle);
    else
        dl_c18n_unwind_trusted_stack((void *)two_stack(), saved_handle);
}

int main(UNUSED int argc, char **argv)
{
    uintptr_t tops = stack_tops();
    if (strcmp(argv[1], "read") == 0) {
        uintptr_t stack = call_with_marked_registers(one_read_frames, 0);
        CHECK(under_cloison() ? STACK_ADDRESS() - stack < KIB : stack == 0);
        through_both(list_callers, 0);
    } else if (strcmp(argv[1], "unwind") == 0) {
        CHECK(jump_back_here(0) == 5 && through_both(jump_back_here, 0) == 5);
    } else {
        misuse(argv[1], argv[2]);
    }
    CHECK(stack_tops() == tops);
    puts("reached");
}
#endif

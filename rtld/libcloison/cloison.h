/*
 * Cloison's C interface. Link with -lcloison. A program that uses it also runs without Cloison,
 * where each function returns zero or does nothing unless it says otherwise.
 */
#ifndef CLOISON_H
#define CLOISON_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The name of the running compartment; "" without Cloison. The text is never freed. */
const char *cloison_current(void);

/*
 * A handle that only the calling compartment can open, and that faults if it is used as a pointer.
 * Opening another's handle, or anything else, is fatal. NULL stands for itself, as does any pointer
 * without Cloison. A process can seal about two million different pointers.
 */
void *cloison_seal(void *pointer);
void *cloison_unseal(void *handle);

/*
 * A zeroed block that the caller and the compartment named `peer` may use, to release with free();
 * or NULL. It is otherwise like the caller's other blocks. Under a policy that protects memory, the
 * result is NULL too if no compartment of that name is loaded.
 */
void *cloison_shared_alloc(size_t size, const char *peer);

/* A caller's state at a crossing. */
struct dl_c18n_compart_state {
    void *fp;
    void *pc;      /* Where the call returns. */
    void *regs[5]; /* The other callee-saved registers: rbx, and r12 to r15. */
    void *sp;      /* The caller's stack pointer once the call has returned. */
    void *osp;     /* The top of the caller's stack before the call was made. */
};

/*
 * The next four are for unwinders. Each needs an ACL or an export list that grants it to the
 * caller. A handle stands for a frame of the Trusted Stack; passing one that is no longer on it is
 * fatal.
 */

/* The newest frame; or the one before, if `pc` is where its callee returns to. */
void *dl_c18n_get_trusted_stack(uintptr_t pc);

/*
 * Drops the frames newer than `handle`, as returns would. The caller must then jump to code that
 * was running at that frame, with `sp` as its stack pointer.
 */
void dl_c18n_unwind_trusted_stack(void *sp, void *handle);

/* Whether `pc` is where the callee of this frame returns to. */
int dl_c18n_is_trampoline(uintptr_t pc, void *handle);

/* Copies out the frame's state and returns the next older one. The stack is left as it is.
 * Registers that a policy keeps from the asking compartment are given as zeros. */
void *dl_c18n_pop_trusted_stack(struct dl_c18n_compart_state *state, void *handle);

/*
 * The function that a trampoline leads to, or 0 for any other address. PLT slots hold trampolines;
 * function pointers do not.
 */
uintptr_t dl_c18n_get_trampoline_target(const void *address);

#ifdef __cplusplus
}
#endif

#endif

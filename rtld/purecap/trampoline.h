/*
 * What function pointers point at. Each is a sentry, so its holder can neither read the record nor
 * enter the code elsewhere.
 */
#ifndef PURECAP_TRAMPOLINE_H
#define PURECAP_TRAMPOLINE_H

#include "policy/denial.h"
#include "rtld/purecap/object.h"

void trampolines_prepare(void);

/* The one sentry that crosses to the function at `address` in memory. */
void trampoline_for(struct capability *to, const struct part *part, uint64_t address);

/* The address of the function that `pointer` crosses to, or 0 if it is no trampoline. */
uint64_t trampoline_function(uint64_t pointer);

/*
 * Lets the trampoline that has stopped at trampolines_load_stack go on: the callee has no stack
 * yet, or its crossings are watched.
 */
void trampoline_resume(void);

/* A place where a program stops at once, and the loader takes over. */
struct snare {
    uint32_t instruction; /* Zero is not one, on either target. */
    enum {
        SNARE_RETURN,
        SNARE_DENIED,
    } kind;
    struct denial denial;
    struct capability code; /* Where a denied call goes on under --audit. */
    const struct snare *next;
};

/* Makes one, and a sentry to it. */
struct snare *snare_new(struct capability *to);
const struct snare *snare_at(uint64_t address);

/* Turns a sentry into the capability that a jump to it would run under. */
void sentry_open(struct capability *to, const struct capability *sentry);

#endif

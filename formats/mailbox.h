/*
 * Shared memory through which the processes of a run hand their reports and lessons to a collector,
 * a process of cloison-helper's. It needs no descriptor, so it outlasts whatever a daemon closes, a
 * change of user, chroot and a seccomp filter. Guarded compartments can only read it.
 */
#ifndef FORMATS_MAILBOX_H
#define FORMATS_MAILBOX_H

#include <linux/limits.h>
#include <stdint.h>

#define MAILBOX_MAGIC 0x31584f424c49414dULL /* "MAILBOX1" */
#define MAILBOX_LETTERS 32

enum letter_kind {
    LETTER_STOPPED,            /* A report that ends the process. */
    LETTER_FAILED,             /* One of a system call that fails, by "on_denial". */
    LETTER_PASSED,             /* One of what --audit lets pass. */
    LETTER_PASSED_UNLEARNABLE, /* The same, but no grant in the user's policy would allow it. */
    LETTER_REFUSAL,
    LETTER_NOTICE,
    LETTER_LESSON, /* For `cloison learn`, with no text. */
    /* Asks for a mailbox that the user `number` can attach. Its id then replaces that. */
    LETTER_NEW_USER,
};

/* The sender makes each step but the third. */
enum letter_state {
    LETTER_FREE,
    LETTER_OPEN,
    LETTER_SENT,
    LETTER_READ,
};

struct letter {
    uint32_t state, kind;
    int32_t pid;
    int32_t number; /* A negated errno, if the collector could not do what the letter asks. */
    uint32_t text_size, lessons_size;
    char program[PATH_MAX];
    char text[32 * 1024];    /* Whole lines, as on standard error. */
    char lessons[32 * 1024]; /* Whole records of policy/lessons.h. */
};

struct mailbox {
    uint64_t magic;
    int32_t id, collector;
    uint32_t user;
    uint32_t sent;      /* Counts the letters, for the collector to wait on. */
    uint32_t is_silent; /* The collector has kept a sender waiting too long, so none waits now. */
    /* A process is not attached during exec. These count those that have set out, and come back. */
    uint32_t departed, arrived;
    struct letter letters[MAILBOX_LETTERS];
};

#endif

/*
 * The C runtime's functions that have state, and that a caged compartment may call all the same.
 * The runtime checks their arguments, and runs them on a stack that the caller cannot write.
 * The list is in files/, and reaches the runtime in the plans.
 */
#ifndef POLICY_CHECKED_CALLS_H
#define POLICY_CHECKED_CALLS_H

enum checked_argument {
    CHECKED_NOT = '-',        /* A number, or something that is only read. */
    CHECKED_STREAM = 'f',     /* One that is open. */
    CHECKED_UNLOCKED = 'F',   /* The same, while the program has one thread. */
    CHECKED_CLOSING = 'c',    /* The same, and the caller has opened it. */
    CHECKED_MODE = 'm',       /* It is constant, and names no character set. */
    CHECKED_NAME = 'n',       /* NULL, or a constant that is no path. */
    CHECKED_FORMAT = 'p',     /* It is constant, and has no %n. */
    CHECKED_BYTES = 'B',      /* The caller can write there as many as the next argument says. */
    CHECKED_LINE = 'L',       /* The same, where that is an int. */
    CHECKED_ELEMENTS = 'E',   /* The same, for the product of the next two. */
    CHECKED_TIME = 't',       /* The same, for a struct tm. */
    CHECKED_LIST = 'v',       /* The same, for a va_list. */
    CHECKED_WORD = 'P',       /* The same, for a pointer. */
    CHECKED_NEW_KEY = 'N',    /* The same, for a key that becomes the caller's. */
    CHECKED_KEY = 'k',        /* One that the caller has created. */
    CHECKED_LAST_KEY = 'x',   /* The same, and it is then no longer the caller's. */
    CHECKED_THREAD = 'j',     /* Likewise, for a thread. */
    CHECKED_DETACHED = 's',   /* The same; the call is left out, and the thread joined later. */
    CHECKED_ATTRIBUTES = 'a', /* Those of a new thread; libc-hooks/threads.c replaces them. */
    CHECKED_DESTRUCTOR = 'd', /* A function of the caller's own, with a gate. */
    CHECKED_AT_EXIT = 'D',  /* The same; but with one of the C++ runtime's, the call is left out. */
    CHECKED_FUNCTION = 'g', /* NULL, or one of its own of which no other object has a copy. */
    CHECKED_OBJECT = 'o',   /* An address in the caller's object. */
    CHECKED_NEEDLESS = '!', /* The call is left out: a cage can do without what it sets up. */
    /* For a confined caller (rtld/keys/destinations.h): B, L, E, t, p, v and these. */
    CHECKED_WRITTEN = 'W',   /* Its size is not known. */
    CHECKED_ADDRESSES = 'A', /* As many as the next argument says. */
    CHECKED_DATE = 'T',
    CHECKED_SCAN = 'S',
    CHECKED_WIDE_FORMAT = 'q',
    CHECKED_WIDE_SCAN = 'Z',
};

static inline int checked_is_scan(int check)
{
    return check == CHECKED_SCAN || check == CHECKED_WIDE_SCAN;
}

static inline int checked_is_format(int check)
{
    return check == CHECKED_FORMAT || check == CHECKED_WIDE_FORMAT || checked_is_scan(check);
}

/* One of those for each argument, up to the last that needs a check; NULL for another function. */
const char *checked_call_arguments(const char *soname, const char *name);

#endif

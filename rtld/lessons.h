/*
 * What `cloison learn` collects from a run. Each process appends a record for each distinct thing
 * that the policy would have denied: its kind as one byte, then the subject, the owner and the
 * name, each ending in NUL. A name may be empty.
 */
#ifndef RTLD_LESSONS_H
#define RTLD_LESSONS_H

enum denial_kind {
    DENIED_FUNCTION = 'x',
    DENIED_VARIABLE = 'v',
    DENIED_SYSCALL = 's',
    DENIED_DIRECT_SYSCALL = 'd',
    DENIED_EVERYTHING = 'e', /* A library to restrict, even if it turns out to need nothing. */
};

#endif

/*
 * What `cloison learn` collects from a run. Each process appends a record for each distinct thing
 * that the policy would have denied: its kind as one byte, then the subject, the owner, the
 * name and an allocation site, each ending in NUL. The last two may be empty.
 * Each kind that the runtime sends has a name in the log (tools/cloison-helper/log/entry.c).
 */
#ifndef POLICY_LESSONS_H
#define POLICY_LESSONS_H

enum denial_kind {
    DENIED_FUNCTION = 'x',
    DENIED_VARIABLE = 'v',
    DENIED_SYSCALL = 's',
    DENIED_DIRECT_SYSCALL = 'd',
    DENIED_EVERYTHING = 'e', /* A library to restrict, even if it turns out to need nothing. */
    DENIED_ALL_MEMORY = 'c', /* The same, and to confine too. */
    DENIED_READ = 'r',       /* For these two the name is a region's. */
    DENIED_WRITE = 'w',
    DENIED_PATH_READ = 'p', /* For these two it is a path. */
    DENIED_PATH_WRITE = 'P',
    DENIED_OUTRIGHT = 'o', /* No rule can allow it, so its subject cannot be confined. */

    /* These are no denials. They tell `cloison learn` what else it must know of the run. */
    NOTED_OBJECT = 'O',    /* A compartment, its object's name and path, and an enum loaded_as. */
    NOTED_WRAPPER = 'W',   /* The name is a call of a wrapper, and the site one within it. */
    NOTED_UNWATCHED = 'U', /* As DENIED_WRITE, for a frame that may have been used unseen. */
    NOTED_LOADING = 'L',   /* The subject has loaded the owner. */
    NOTED_NO_PATHS = 'N',  /* The subject's paths cannot be checked. */
    NOTED_NO_KEYS = 'K',   /* For the reason in the name, nothing in its process can be confined. */
    NOTED_UNTRIED = 'T',   /* The library of that name was never called, and joins the subject. */
    NOTED_CONFINING = 'C', /* The run is to confine every library, even if it loads none. */
    /*
     * The subject is an object, and the name its build. The owner is the build that the policy had
     * instead, if any. The site is NAME, where addresses that are spelt NAME+0x... lie in the
     * object.
     */
    NOTED_BUILD = 'b',
};

#endif

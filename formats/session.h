/*
 * What `cloison run` was asked for. It reaches the runtime of each program in an anonymous file:
 * the tripwire library, then this structure on a page boundary, then the user's policy table. Where
 * there can be no such file, the last two go through a pipe.
 */
#ifndef FORMATS_SESSION_H
#define FORMATS_SESSION_H

#include <linux/limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "policy/table.h"

#define SESSION_MAGIC 0x53455343U /* "CSES" */
#define SESSION_VERSION 1U

/* Within the installation. */
#define RUNTIME_PATH "/lib/cloison/libcloison-rtld.so"
#define AUDITING_RUNTIME_PATH "/lib/cloison/auditing/libcloison-rtld.so"
#define HELPERS_FOLDER "/libexec/cloison/"
#define TRIPWIRE_PATH "/lib/cloison/libcloison-tripwire.so"
#define FRONT_PATH "/bin/cloison"

enum heap_kind {
    HEAP_OF_LIBC,
    HEAP_COLORED,
    HEAP_QUARANTINE,
};

/* A file that every process of a run appends to (launch/log_file.h). */
struct log_file {
    uint64_t device, inode;
    int fd;
    char path[PATH_MAX]; /* To open it again by if the program closes it. Empty if not in use. */
};

/* What one start of one program adds to the session. */
struct session_start {
    uint64_t static_tls_room;
    uint64_t policy_offset; /* Of its own table from --policy-dir, past the session; or 0. */
    bool hands_policy_on;   /* That table is a script's, and this is the `env` of its #! line. */
    int mailbox_ticket;     /* For --log and `cloison learn` (launch/mailbox.h), or 0. */
    bool loader_is_program; /* And its arguments name the real one. */
    bool embeds_confined, embeds_private; /* An earlier start has found that an object does. */
    char program[PATH_MAX]; /* The ELF file: a script's interpreter, not the script. */
};

/* It is followed by a table that includes the --policy files, or by a message. */
struct named_policy {
    uint32_t size, is_broken;
    char name[NAME_MAX + 1];
};

struct session {
    uint32_t magic, version;
    uint64_t policy_size; /* Of the --policy files' table, and what follows it: */
    uint64_t folder_size; /* a struct named_policy for each file of --policy-dir. */
    bool audit, follow, profile;
    bool is_roots; /* Root has started the run. */
    /* One that Cloison found at its start knows nothing of it, and may kill for any rare call. */
    bool has_seccomp_filter, has_foreign_filter;
    enum heap_kind heap;
    int first_pid;
    int counters_pid, counters_id; /* Who has begun counting for --stats, and where. */
    int matches_id;      /* One more than that of the memory in libc-hooks/unmatched.c, or 0. */
    char home[PATH_MAX]; /* The installation. */
    char cache[PATH_MAX], stats[PATH_MAX]; /* Absolute, or empty. */
    /* The cache, the policies and the runtime, each ending in NUL. An empty path ends them. */
    char own_files[4 * PATH_MAX];
    struct log_file trace;
    struct log_file lessons; /* For `cloison learn`, where the mailbox is out of reach. */
    bool is_learning;        /* Denials are not reported, but become lessons (policy/lessons.h). */
    bool learns_libraries;   /* All of them, and not only those that the policy restricts. */
    bool learns_confinement; /* And it confines them. */
    struct session_start start;
};

static inline const char *session_runtime(const struct session *session)
{
    return session->audit ? AUDITING_RUNTIME_PATH : RUNTIME_PATH;
}

/* The policy follows the session in memory too. NULL if there is none. */
static inline const struct policy_table *session_policy_for(const struct session *session,
                                                            const struct session_start *start)
{
    bool has_one = start->policy_offset || session->policy_size > session->folder_size;
    return has_one ? (const void *)((const char *)(session + 1) + start->policy_offset) : NULL;
}

static inline const struct policy_table *session_policy(const struct session *session)
{
    return session_policy_for(session, &session->start);
}

#endif

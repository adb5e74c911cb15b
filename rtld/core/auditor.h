/*
 * What only --audit and `cloison learn` do. The runtime that enforces a policy lacks that code
 * (rtld/auditing/), and has NULL here.
 */
#ifndef CORE_AUDITOR_H
#define CORE_AUDITOR_H

#include "policy/builds.h"
#include "policy/denial.h"
#include "rtld/core/object.h"

struct access;
enum exemption;

extern const struct auditor {
    /* These take each distinct denial or note once. */
    void (*let_pass)(const struct denial *denial);
    void (*note)(const struct denial *note);
    /* As an object is loaded, in this order. `stale` and `message` are policy_stale_build's. */
    void (*take_build)(const struct object *object, const struct policy_build *stale,
                       const char *message);
    void (*take_new_compartment)(struct compartment *compartment, const struct object *object);
    void (*take_object)(const struct object *object);
    /* `parked` is the key of the pages that wait for one. */
    void (*note_wait_for_key)(uint32_t role, int waits, int parked);
    /* Grants a share. If that is not enough, returns how to let the one access pass. */
    enum exemption (*let_access_pass)(const struct access *access);
    /* For a system call that has failed with EFAULT. */
    long (*let_call_pass)(const struct registers *registers);
} * auditor;

#endif

/*
 * How the runtime asks the helper for the stack in a report. The helper gets this structure's
 * address, and reads the process through its input: it sends the address of a page, and receives
 * that page, or one byte if there is none. It then writes each line of the stack, ending in NUL.
 */
#ifndef FORMATS_STACK_REQUEST_H
#define FORMATS_STACK_REQUEST_H

#include "formats/debug.h"

#define STACK_REQUEST_VERSION 1

struct stack_request {
    uint64_t version;
    uint64_t runtime; /* Where its file is loaded. The rest is found through `cloison_debug`. */
    struct debug_field object_name, object_link_base;

    /* A stack that was recorded earlier: return addresses, from the newest. */
    uint64_t recorded, recorded_count;

    /* If there is none, the thread's own. This points at a frame pointer and a return address. */
    uint64_t frame_record;
    uint64_t context, home_context;
    struct {
        uint64_t low, size;
    } runtime_stacks[2];
};

#endif

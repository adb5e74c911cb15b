/*
 * What tools read from a stopped machine. Every field is an integer or the address of one; nothing
 * here is reachable from a compartment.
 */
#ifndef FORMATS_PURECAP_DEBUG_H
#define FORMATS_PURECAP_DEBUG_H

#include <stdint.h>

#include "formats/purecap/layout.h"

#define PURECAP_DEBUG_VERSION 2
#define PURECAP_NOBODY UINT32_MAX

enum region_kind {
    REGION_CODE,
    REGION_DATA, /* Read-only data too. */
    REGION_STACK,
    REGION_HEAP,
    REGION_TRAMPOLINES,
    REGION_LOADER, /* The Trusted Stack, the Stack Lookup Table and saved registers. */
    REGION_THREAD_STORAGE,
};

/* Regions do not overlap. A stack's is added when the stack is made. */
struct region {
    uint64_t next; /* 0 after the last. */
    uint64_t start, end;
    uint32_t kind;
    uint32_t compartment; /* An index in `names`, or PURECAP_NOBODY. */
    uint32_t file;        /* An index in the bundle, or PURECAP_NOBODY. */
    uint64_t file_base;   /* Added to that file's addresses. */
};

#define HEAP_GRANULE 32

enum block_state {
    BLOCK_NONE, /* No block starts in this granule. */
    BLOCK_FREE,
    BLOCK_LIVE,
    BLOCK_QUARANTINED,
};

/* One for each granule of the heap. A block has HEAP_GRANULE << order bytes, and is so aligned. */
struct heap_block {
    uint8_t state, order;
    uint16_t owner, freer; /* The compartments that allocated and freed it. */
    union {
        struct {
            uint32_t size, color;
        };
        struct {
            uint32_t next, previous; /* Of a free block. */
        };
    };
};

struct purecap_debug {
    uint32_t version;
    uint32_t compartment_count;
    uint64_t names; /* An address of text for each compartment. The first is the loader. */
    uint64_t regions;
    uint64_t heap_blocks;
    /* Of TRAMPOLINE_BYTES each. The capability at TRAMPOLINE_TARGET is where one leads. */
    uint64_t trampolines, trampoline_count;
    /* ENTRY_BYTES for each compartment. A trusted frame's FRAME_CALLEE points at one. */
    uint64_t stack_lookup_table;
    /*
     * While a signal handler runs: the addresses of the interrupted registers, and of a word that
     * holds the interrupted code's trusted frame.
     */
    uint64_t signal_registers, signal_frame;
};

extern struct purecap_debug purecap_debug;

/* Called when everything is linked, before any constructor. */
void purecap_linked(void);

#endif

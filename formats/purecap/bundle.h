/*
 * What `cloison run` and the on-target loader tell each other. The host adds one segment, the
 * bundle, to the loader's ELF file; the loader answers through the console and the exit device.
 */
#ifndef FORMATS_PURECAP_BUNDLE_H
#define FORMATS_PURECAP_BUNDLE_H

#include <stdint.h>

/* From the start of RAM. The loader lies below, and the RAM after the bundle is free and zero. */
#define BUNDLE_OFFSET 0x1000000
#define BUNDLE_MAX_BYTES 0x3000000
#define BUNDLE_MAGIC UINT64_C(0x4c444e55424e4c43) /* "CLNBUNDL" */
#define BUNDLE_VERSION 2
#define BUNDLE_ALIGNMENT 16

enum bundle_flag {
    BUNDLE_AUDIT = 1,
    BUNDLE_COLORED_HEAP = 2,
    BUNDLE_HAS_COLORS = 4, /* The processor has `ccsettype`, which CHERI QEMU lacks. */
    BUNDLE_WATCH = 8,      /* Report each crossing. */
};

/* Offsets are from the start of the bundle, and aligned. Strings end with a zero. */
struct bundle_file {
    uint64_t path, real_path; /* On the host: as it was found, and without symbolic links. */
    uint64_t offset, size;
    uint64_t policy, policy_size; /* Of its link, as a table; size 0 for none. */
};

struct bundle {
    uint64_t magic;
    uint32_t version, flags;
    uint64_t size;
    uint64_t policy, policy_size;       /* A table of policy/table.h, or size 0 for none. */
    uint64_t arguments, argument_count; /* The strings, one after the other. */
    uint64_t colors;                    /* How many the heap may use, or 0 for all. */
    uint64_t file_count;
    struct bundle_file files[]; /* The program, then its libraries breadth first. */
};

/* The one console carries several streams. After the escape byte comes one of the others. */
enum console_code {
    CONSOLE_ESCAPE = 0xff, /* Twice, it stands for itself. */
    CONSOLE_TO_OUTPUT = 1,
    CONSOLE_TO_ERRORS = 2,
    CONSOLE_KILLED = 3, /* The exit status will be 128 + a signal, which the host then raises. */
    /*
     * Records of four strings: depth in decimal, caller, callee and function. One with an empty
     * depth names a compartment, in the place of the caller.
     */
    CONSOLE_TO_CROSSINGS = 4,
    /* A line with the address of a struct host_request, in hexadecimal. Its end asks the host. */
    CONSOLE_HOST_CALL = 5,
};

#endif

/*
 * The Linux system calls that the loader passes on to the host. The loader checks each pointer
 * against its capability, and the host keeps the program to its own descriptors.
 */
#ifndef FORMATS_PURECAP_HOST_CALLS_H
#define FORMATS_PURECAP_HOST_CALLS_H

#include <stdint.h>

#define HOST_CALL_ARGUMENTS 5

enum host_argument {
    HOST_NUMBER = 'n',
    HOST_DESCRIPTOR = 'd',
    HOST_PATH = 'p',
    HOST_COMMAND = 'c', /* The second argument, which must be the row's. */
    /* As many bytes as the next argument says. */
    HOST_BYTES_IN = 'i',
    HOST_BYTES_OUT = 'o',
    HOST_STRUCTURE = 's', /* Read and written; the row has its size. */
    HOST_STRUCTURE_IN = 'r',
};

/* ROW(name, arguments, size of the structure, command). Only append: programs keep indexes. */
#define HOST_CALLS(ROW)                                                                            \
    ROW(read, "don", 0, 0)                                                                         \
    ROW(write, "din", 0, 0)                                                                        \
    ROW(pread64, "donn", 0, 0)                                                                     \
    ROW(pwrite64, "dinn", 0, 0)                                                                    \
    ROW(lseek, "dnn", 0, 0)                                                                        \
    ROW(openat, "dpnn", 0, 0)                                                                      \
    ROW(close, "d", 0, 0)                                                                          \
    ROW(dup, "d", 0, 0)                                                                            \
    ROW(dup3, "dnn", 0, 0)                                                                         \
    ROW(fstat, "ds", 144, 0)                                                                       \
    ROW(newfstatat, "dpsn", 144, 0)                                                                \
    ROW(faccessat, "dpn", 0, 0)                                                                    \
    ROW(readlinkat, "dpon", 0, 0)                                                                  \
    ROW(getdents64, "don", 0, 0)                                                                   \
    ROW(getcwd, "on", 0, 0)                                                                        \
    ROW(ftruncate, "dn", 0, 0)                                                                     \
    ROW(fchmod, "dn", 0, 0)                                                                        \
    ROW(fsync, "d", 0, 0)                                                                          \
    ROW(fdatasync, "d", 0, 0)                                                                      \
    ROW(mkdirat, "dpn", 0, 0)                                                                      \
    ROW(unlinkat, "dpn", 0, 0)                                                                     \
    ROW(renameat2, "dpdpn", 0, 0)                                                                  \
    ROW(fcntl, "dc", 0, 1)       /* F_GETFD */                                                     \
    ROW(fcntl, "dcn", 0, 2)      /* F_SETFD */                                                     \
    ROW(fcntl, "dc", 0, 3)       /* F_GETFL */                                                     \
    ROW(fcntl, "dcn", 0, 4)      /* F_SETFL */                                                     \
    ROW(fcntl, "dcs", 32, 5)     /* F_GETLK */                                                     \
    ROW(fcntl, "dcr", 32, 6)     /* F_SETLK */                                                     \
    ROW(fcntl, "dcr", 32, 7)     /* F_SETLKW */                                                    \
    ROW(ioctl, "dcs", 8, 0x5413) /* TIOCGWINSZ */                                                  \
    ROW(clock_gettime, "ns", 16, 0)                                                                \
    ROW(nanosleep, "r", 16, 0)                                                                     \
    ROW(getrandom, "onn", 0, 0)                                                                    \
    ROW(getpid, "", 0, 0)                                                                          \
    ROW(getuid, "", 0, 0)                                                                          \
    ROW(geteuid, "", 0, 0)                                                                         \
    ROW(getgid, "", 0, 0)                                                                          \
    ROW(getegid, "", 0, 0)                                                                         \
    ROW(pipe2, "sn", 8, 0)                                                                         \
    ROW(clone, "", 0, 0) /* Always a fork, of the whole machine. */                                \
    ROW(wait4, "nsn", 4, 0)

/* Its address follows CONSOLE_HOST_CALL. A host that has no files leaves it as it is. */
struct host_request {
    uint64_t row;
    uint64_t values[HOST_CALL_ARGUMENTS];
    uint64_t sizes[HOST_CALL_ARGUMENTS]; /* Of what the pointers among those lead to. */
    int64_t result;                      /* A failure is its negated number. */
};

#endif

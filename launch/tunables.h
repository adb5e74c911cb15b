/* Reads the numbers that the user gives glibc in GLIBC_TUNABLES, as its loader will. */
#ifndef LAUNCH_TUNABLES_H
#define LAUNCH_TUNABLES_H

#define TUNABLES_PREFIX "GLIBC_TUNABLES="

/* Both are 0 if it is not set. */
struct tunable {
    unsigned long last, largest;
};

/* `name` ends with its "=". */
struct tunable tunable_read(char *const *environment, const char *name);

#endif

/* The memory outside the heap in which a program may keep pointers: data, stacks and mappings. */
#ifndef HEAP_ROOTS_H
#define HEAP_ROOTS_H

/* /proc/self is empty once the first thread has ended. */
#define MAPS_PATH "/proc/thread-self/maps"

/* Returns the bytes that it read, or a negated errno. */
long roots_scan(void);

#endif

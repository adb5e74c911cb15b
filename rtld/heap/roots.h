/* The mappings in which a program may keep pointers: its data, its stacks, and the pools. */
#ifndef HEAP_ROOTS_H
#define HEAP_ROOTS_H

/* /proc/self is empty once the first thread has ended. */
#define MAPS_PATH "/proc/thread-self/maps"

/* In a pause. Has each one watched that can be (written.h). Returns 0, or a negated errno. */
long roots_scan(void);

#endif

/* Counts crossings for --stats, into memory that a watcher reads (formats/counters.h). */
#ifndef CORE_STATS_H
#define CORE_STATS_H

#include "formats/counters.h"
#include "rtld/core/compartment.h"

extern bool stats_are_on;

/* Goes on with the counts of this process's earlier program, or begins if a report is due. */
void stats_start(void);
/* In a child that has memory of its own. */
void stats_after_fork(void);

void stats_add_compartment(struct compartment *compartment);
void stats_count(const struct compartment *caller, const struct compartment *callee);
/* Does nothing without --stats. */
void stats_count_trap(enum trap_cause cause);
/* Only while stats_are_on. */
struct counters_heap *stats_of_heap(void);

/* Waits until the report is written. Does nothing in a child that shares the counts. */
void stats_flush(bool is_last);

#endif

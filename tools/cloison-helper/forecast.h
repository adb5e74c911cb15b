/*
 * The runtime asks for one plan at a time, as the loader maps each object. To use every processor,
 * the helper guesses which libraries will follow, and has workers analyse those too. A wrong guess
 * costs only time: an entry is keyed by its file, and what is missing is asked for in its turn.
 */
#ifndef HELPER_FORECAST_H
#define HELPER_FORECAST_H

#include "tools/lib/analysis/object.h"

struct forecast_job {
    char *path, *entry;
    uint64_t analyzer, key, size;
};

/*
 * Starts workers on what `object` needs and `folder` lacks. NULL if that is nothing. A worker calls
 * `work` for one job after another, and says nothing if it fails.
 */
struct forecast *forecast_start(const struct elf_object *object, const char *folder,
                                uint64_t analyzer, uint64_t variant,
                                void (*work)(const struct forecast_job *job));
/* Gives this process's processor to the workers, and waits for them. Returns the count of jobs. */
size_t forecast_finish(struct forecast *forecast);

/* Whether `fd` is still the job's file, and its entry still missing. */
bool forecast_is_due(const struct forecast_job *job, int fd);

#endif

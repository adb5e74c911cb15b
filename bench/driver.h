/* What the benchmarks' programs share. measuring.py reads what they print on standard error. */
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A histogram, so that measuring does not add to the memory that is measured. */
#define BUCKETS_PER_DOUBLING 16
static uint64_t latency_counts[64 * BUCKETS_PER_DOUBLING], latency_total, latency_longest;

static inline uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t nanoseconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static inline uint64_t processor_nanoseconds(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

/* For a program whose start-up should not count. */
static inline void print_time_of_each(uint64_t total, long count)
{
    fprintf(stderr, "nanoseconds %f\n", (double)total / (double)count);
}

static inline void latency_add(uint64_t start)
{
    uint64_t taken = nanoseconds() - start;
    int shift = 59 - __builtin_clzl(taken | BUCKETS_PER_DOUBLING);
    latency_counts[shift * BUCKETS_PER_DOUBLING + (taken >> shift) % BUCKETS_PER_DOUBLING]++;
    latency_total++;
    latency_longest = taken > latency_longest ? taken : latency_longest;
}

/* The 99th percentile and the longest, in nanoseconds. */
static inline void latency_print(void)
{
    size_t bucket = 0;
    for (uint64_t seen = latency_counts[0]; seen < latency_total / 100 * 99;)
        seen += latency_counts[++bucket];
    uint64_t limit = (BUCKETS_PER_DOUBLING + bucket % BUCKETS_PER_DOUBLING + 1)
                     << bucket / BUCKETS_PER_DOUBLING;
    fprintf(stderr, "latency %lu %lu\n", limit, latency_longest);
}

static inline uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(state >> 33);
}

static inline long count_argument(int count, char **arguments)
{
    long number = count > 1 ? strtol(arguments[1], NULL, 10) : 0;
    if (number <= 0) {
        fprintf(stderr, "%s: the first argument must be a positive count\n", arguments[0]);
        exit(2);
    }
    return number;
}

#endif

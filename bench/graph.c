/*
 * usage: graph COUNT list|tree     links COUNT blocks, prints a line, and waits for its input to
 * end graph PID copy            copies the colored heap's memory out of that process, and times it
 */
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/uio.h>

#include "bench/driver.h"

#define MOST_ARENAS 8192

struct node {
    struct node *left, *right, *anywhere;
    long value;
};

struct node *root;

/* In a random order, so that each step of a walk misses the processor's caches. */
static void build(long count, bool is_list)
{
    struct node **nodes = calloc((size_t)count, sizeof(struct node *));
    for (long i = 0; i < count; i++) {
        long other = next_random() % (i + 1);
        nodes[i] = nodes[other];
        nodes[other] = calloc(1, sizeof(struct node));
    }
    for (long i = 1; i < count; i++) {
        struct node *parent = nodes[is_list ? i - 1 : (i - 1) / 2];
        *(is_list || i % 2 ? &parent->left : &parent->right) = nodes[i];
        nodes[i]->anywhere = nodes[next_random() % i];
        nodes[i]->value = i;
    }
    root = nodes[0];
    free(nodes);
}

/* Each piece of shared memory once, at the last of its many addresses, which is its own. */
static size_t find_arenas(long process, struct iovec *arenas)
{
    static unsigned long inodes[MOST_ARENAS];
    char line[512];
    snprintf(line, sizeof line, "/proc/%ld/maps", process);
    FILE *maps = fopen(line, "r");
    size_t count = 0;
    while (maps && fgets(line, sizeof line, maps)) {
        unsigned long start, end, inode;
        if (!strstr(line, "/dev/zero") ||
            sscanf(line, "%lx-%lx %*s %*x %*s %lu", &start, &end, &inode) != 3)
            continue;
        size_t index = 0;
        while (index < count && inodes[index] != inode)
            index++;
        if (index == MOST_ARENAS)
            break;
        count += index == count;
        inodes[index] = inode;
        arenas[index] = (struct iovec){(void *)start, end - start};
    }
    if (maps)
        fclose(maps);
    return count;
}

static int copy(long process)
{
    static struct iovec arenas[MOST_ARENAS];
    size_t count = find_arenas(process, arenas), bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += arenas[i].iov_len;
    struct iovec whole = {malloc(bytes + 1), bytes};
    uint64_t start = processor_nanoseconds();
    ssize_t copied = process_vm_readv((pid_t)process, &whole, 1, arenas, count, 0);
    print_time_of_each(processor_nanoseconds() - start, 1);
    printf("%zd\n", copied);
    free(whole.iov_base);
    return !bytes || copied != (ssize_t)bytes;
}

int main(int count, char **arguments)
{
    long number = count_argument(count, arguments);
    const char *what = count > 2 ? arguments[2] : "tree";
    if (strcmp(what, "copy") == 0)
        return copy(number);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    build(number, strcmp(what, "list") == 0);
    puts("ready");
    fflush(stdout);
    getchar();
}

/* Work for the capability machine. Each kind checks its result, and makes no call to the host. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS 1000

struct node {
    struct node *children[2];
    uint32_t key;
};

static uint32_t draw(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1;
    return state >> 33;
}

/* Integers and bytes, in one compartment. */
static int sieve(void)
{
    static char is_composite[20 * ITEMS];
    int primes = 0;
    memset(is_composite, 0, sizeof is_composite);
    for (size_t number = 2; number < sizeof is_composite; number++) {
        if (is_composite[number])
            continue;
        primes++;
        for (size_t multiple = number * number; multiple < sizeof is_composite; multiple += number)
            is_composite[multiple] = 1;
    }
    return primes == 2262;
}

/* Returns how many nodes it freed. */
static int free_tree(struct node *node)
{
    if (!node)
        return 0;
    int count = free_tree(node->children[0]) + free_tree(node->children[1]);
    free(node);
    return count + 1;
}

/* Capabilities in memory, and the loader's heap. */
static int tree(void)
{
    struct node *root = NULL;
    for (int i = 0; i < ITEMS; i++) {
        struct node **place = &root;
        uint32_t key = draw();
        while (*place)
            place = &(*place)->children[key > (*place)->key];
        *place = calloc(1, sizeof **place);
        if (!*place)
            exit(EXIT_FAILURE);
        (*place)->key = key;
    }
    return free_tree(root) == ITEMS;
}

static int compare(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* A crossing for each comparison. */
static int sort(void)
{
    static uint32_t keys[ITEMS / 4];
    size_t count = sizeof keys / sizeof *keys, ordered = 1;
    for (size_t i = 0; i < count; i++)
        keys[i] = draw();
    qsort(keys, count, sizeof *keys, compare);
    while (ordered < count && keys[ordered - 1] <= keys[ordered])
        ordered++;
    return ordered == count;
}

/* Much code, with many calls and local variables. */
static int format(void)
{
    int agrees = 1;
    for (int i = 0; i < ITEMS / 4; i++) {
        char text[64];
        uint32_t number = draw();
        snprintf(text, sizeof text, "%u is %#x, %s", number, number, "in words");
        agrees &= strtoul(text, NULL, 10) == number;
    }
    return agrees;
}

/* Takes the kind of work, and how many times to do it. */
int main(int count, char **words)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } kinds[] = {{"sieve", sieve}, {"tree", tree}, {"sort", sort}, {"format", format}};
    for (size_t i = 0; count == 3 && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(words[1], kinds[i].name) != 0)
            continue;
        for (long left = strtol(words[2], NULL, 10); left > 0; left--)
            if (!kinds[i].run())
                return EXIT_FAILURE;
        return EXIT_SUCCESS;
    }
    return EXIT_FAILURE;
}

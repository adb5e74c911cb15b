#include "tools/cloison-helper/log/floods.h"

#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "base/hash.h"
#include "tools/cloison-helper/json.h"

#define TALLY_BITS 18
#define LONGEST_PROBE 64
/* Of one report, so many are all written. */
#define FREE_REPEATS 32
/* The same for different reports of one compartment and kind. An audit needs more to learn. */
#define FREE_VARIANTS 1024
#define FREE_AUDITED_VARIANTS 16384
#define QUIET_SECONDS 3600

static struct tally {
    uint64_t key, count;
    time_t written;
} * tallies;

bool floods_start(void)
{
    tallies = mmap(NULL, sizeof *tallies << TALLY_BITS, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return tallies != MAP_FAILED;
}

/* Those that find no room share a tally. */
static struct tally *tally_of(uint64_t key, bool may_add)
{
    struct tally *tally = NULL;
    key |= 1;
    for (size_t probe = 0; probe < LONGEST_PROBE; probe++) {
        tally = &tallies[(hash_slot(key, TALLY_BITS) + probe) % (1U << TALLY_BITS)];
        if (!tally->key && !may_add)
            return NULL;
        uint64_t found = __sync_val_compare_and_swap(&tally->key, 0, key);
        if (!found || found == key)
            break;
    }
    return tally;
}

/* Past the free ones, a line is due each time that the count doubles, and after a quiet spell. */
static bool is_due(struct tally *tally, uint64_t free_count, uint64_t *count)
{
    *count = __atomic_add_fetch(&tally->count, 1, __ATOMIC_RELAXED);
    time_t now = time(NULL);
    if (*count > free_count && (*count & (*count - 1)) && now - tally->written < QUIET_SECONDS)
        return false;
    tally->written = now;
    return true;
}

/* An address in memory differs from one process to the next; one within an object does not. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (const char *address; (address = strstr(text, " 0x"));) {
        hash = hash_bytes(hash, text, (size_t)(address - text));
        text = address + 3 + strspn(address + 3, "0123456789abcdef");
    }
    return hash_bytes(hash, text, strlen(text) + 1);
}

bool floods_admit(cJSON *entry)
{
    uint64_t family = HASH_START, count;
    for (const char *const *key = (const char *[]){"action", "kind", "subject", NULL}; *key; key++)
        family = hash_text(family, text_of(entry, *key));
    uint64_t report = family;
    bool is_denial = *text_of(entry, "subject");
    for (const cJSON *field = entry->child; field; field = field->next) {
        if (cJSON_IsString(field) && strcmp(field->string, "time") != 0)
            report = hash_bytes(report, &(uint64_t){hash_text(HASH_START, field->valuestring)}, 8);
        /* The details of a denial vary with the access. Those of a heap's report identify it. */
        for (const cJSON *line = is_denial ? NULL : field->child; line; line = line->next)
            report = hash_text(report, cJSON_GetStringValue(line) ?: "");
    }
    uint64_t most =
        strcmp(text_of(entry, "action"), "passed") == 0 ? FREE_AUDITED_VARIANTS : FREE_VARIANTS;
    if (!tally_of(report, false)) {
        if (!is_due(tally_of(family, true), most, &count))
            return false;
        if (count > most)
            cJSON_AddNumberToObject(entry, "similar", (double)count);
    }
    bool is_admitted = is_due(tally_of(report, true), FREE_REPEATS, &count);
    cJSON_AddNumberToObject(entry, "count", (double)count);
    return is_admitted;
}

bool floods_is_new_note(const cJSON *note)
{
    static size_t count;
    uint64_t key = HASH_START;
    for (const cJSON *field = note->child; field; field = field->next)
        key = hash_bytes(key, field->valuestring, strlen(field->valuestring) + 1);
    return !tally_of(key, false) && ++count <= FREE_AUDITED_VARIANTS && tally_of(key, true);
}

#include "tools/lib/analysis/static_results.h"

#include <string.h>
#include <time.h>

#include "base/numbers.h"
#include "tools/lib/analysis/steps.h"

/* localtime and ctime return the same variables as gmtime and asctime. */
static const struct returner {
    const char *name;
    uint32_t size;
    bool is_time;
} returners[] = {
    {"gmtime", sizeof(struct tm), true},
    {"getdate", sizeof(struct tm), true},
    {"asctime", sizeof "Thu Jan  1 00:00:00 1970\n", false},
};

/* Each only hands its variable to the function that does the work. NO_ADDRESS if it does more. */
static uint32_t variable_of(struct unwind_table *unwind, uint32_t function)
{
    uint32_t variable = NO_ADDRESS;
    struct step step = {.end = function};
    while (arch_read_step(unwind, step.end, &step)) {
        if (step.kind == STEP_CALL || !step.falls_through)
            return variable;
        bool takes_address =
            step.kind == STEP_MOVE && step.from.kind == OPERAND_OBJECT && !step.from.is_in_memory;
        if (step.branches || (takes_address && variable != NO_ADDRESS))
            break;
        variable = takes_address ? (uint32_t)step.from.offset : variable;
    }
    return NO_ADDRESS;
}

void add_static_results(struct draft *draft)
{
    if (strcmp(draft->survey.object->soname, "libc.so.6") != 0)
        return;
    LIST(struct plan_result) rows = {0};
    list_each (symbol, &draft->survey.object->dynamic_symbols) {
        for (const struct returner *each = returners; each < returners + COUNT_OF(returners);
             each++) {
            if (!symbol->defined || strcmp(symbol->name, each->name) != 0)
                continue;
            uint32_t variable = variable_of(&draft->survey.unwind, symbol->address);
            if (variable != NO_ADDRESS)
                list_add(&rows, {variable, each->size, each->is_time});
        }
    }
    list_sort(&rows);
    add_table(draft, PLAN_RESULTS, &rows);
}

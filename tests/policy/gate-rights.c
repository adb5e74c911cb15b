/*
 * Prints the names of each gate in the plan on the input that gives a confined caller more rights.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "formats/plan.h"
#include "formats/x86_64/gate.h"

int main(void)
{
    struct stat status;
    if (fstat(0, &status) != 0)
        return 1;
    const char *file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, 0, 0);
    const struct plan *plan = (const struct plan *)(file + status.st_size) - 1;
    const char *tables = file + plan->tables_offset;
    const struct plan_gate *gates = (const void *)(tables + plan->tables[PLAN_GATES].offset);
    const uint32_t *names = (const void *)(tables + plan->tables[PLAN_NAMES].offset);
    for (uint32_t i = 0; i < plan->tables[PLAN_GATES].count; i++) {
        const struct gate_record *record =
            (const void *)(file + plan->gates_offset + gates[i].stub);
        if (record->traits & GATE_KEEPS_RIGHTS)
            continue;
        for (uint32_t k = 0; k < gates[i].name_count; k++)
            printf("%s ",
                   tables + plan->tables[PLAN_STRINGS].offset + names[gates[i].first_name + k]);
        printf("\n");
    }
}

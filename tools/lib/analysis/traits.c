#include "tools/lib/analysis/traits.h"

#include <string.h>

#include "formats/plan.h"
#include "gate.h"
#include "policy/checked_calls.h"
#include "policy/files/functions.h"

uint8_t gate_traits_of(unsigned listed)
{
    uint8_t traits = listed & FUNCTION_HAS_STATE ? 0 : GATE_KEEPS_RIGHTS;
    traits |= listed & FUNCTION_LOADS_LOCALE ? GATE_LOADS_LOCALE : 0;
    traits |= listed & FUNCTION_ALLOCATES_FOR_CALLER ? GATE_ALLOCATES_FOR_CALLER : 0;
    traits |= listed & FUNCTION_THROWS ? GATE_THROWS : 0;
    return traits | (listed & FUNCTION_TAKES_DESTRUCTOR ? GATE_TAKES_DESTRUCTOR : 0);
}

uint8_t gate_callbacks_of(unsigned listed)
{
    return (uint8_t)(listed / FUNCTION_CALLS_FIRST) |
           (listed & FUNCTION_TAKES_HANDLER ? CALLBACK_IS_HANDLER : 0) |
           (listed & FUNCTION_CALLS_IN_ACTION ? CALLBACK_IN_ACTION : 0);
}

uint8_t gate_checks_of(const char *destinations)
{
    const size_t in_registers = 6;
    size_t first = strspn(destinations, "-");
    if (destinations[first] == CHECKED_FORMAT)
        return GATE_CHECKS_FORMAT | 1U << first;
    if (strcmp(destinations, "-S") == 0)
        return GATE_CHECKS_SCAN | 1U << first;
    if (checked_is_format(destinations[first]) || strlen(destinations) > in_registers)
        return GATE_CHECKS_IN_C;
    uint8_t written = 0;
    for (size_t i = first; destinations[i]; i++)
        written |= destinations[i] == CHECKED_NOT ? 0 : 1U << i;
    return written;
}

static bool is_of_class(const struct gate *gate, const char *name)
{
    return gate->listed && strcmp(gate->listed->class_name, name) == 0;
}

bool gate_is_listed_as(const struct gate *gate, unsigned trait)
{
    return gate->listed && (gate->listed->traits & trait);
}

uint32_t gate_granted_by(const struct gate *gate)
{
    uint32_t bits = gate_is_listed_as(gate, FUNCTION_PASSES) ? TAG_MAY_CALL_PASSING : 0;
    if (!(gate->oddities & GATE_IS_LIGHT) || gate->has_lent_names)
        return bits;
    return bits | (is_of_class(gate, "@memory") ? TAG_MAY_CALL_MEMORY : 0) |
           (is_of_class(gate, "@strings") ? TAG_MAY_CALL_STRINGS : 0) |
           (is_of_class(gate, "@math") ? TAG_MAY_CALL_MATH : 0) |
           (is_of_class(gate, "@threads") ? TAG_MAY_CALL_THREADS : 0);
}

bool gates_are_open(const struct elf_object *object)
{
    return function_table_covers(object->soname) && !object->embedded.compartment_count;
}

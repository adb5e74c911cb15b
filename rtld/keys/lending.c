#include "rtld/keys/lending.h"

#include "rtld/core/lock.h"
#include "rtld/core/overlay.h"
#include "rtld/core/set_aside.h"
#include "rtld/core/shortcuts.h"
#include "rtld/keys/regions.h"

/* A function, and a rule that lends its frame; no rule if an audit has found it. */
static struct lender {
    uintptr_t body;
    const struct policy_rule *rule;
} * lenders;
static size_t lender_count;

/* A body, and the offset of its stack. The slot tells which stack it was called on. */
uint64_t lending_choices[MOST_STACKS];
static bool has_choices;

static void forget_choices(void)
{
    for (size_t i = 0; has_choices && i < COUNT_OF(lending_choices); i++)
        if (lending_choices[i])
            __atomic_store_n(&lending_choices[i], 0, __ATOMIC_RELAXED);
    has_choices = false;
}

static void lend_frame(const struct object *object, uintptr_t function,
                       const struct policy_rule *rule)
{
    static struct growing_table table;
    uintptr_t stub = object_stub_of(object, function);
    if (!stub || object_lender_at(object, function) != function)
        return;
    lenders = table_make_room(&table, (lender_count + 1) * sizeof *lenders, "lent frame");
    lenders[lender_count++] = (struct lender){stub + GATE_BODY, rule};
}

/* Those of the lenders from `first` on. */
static void divert_gates(const struct object *object, size_t first)
{
    shortcuts_close(object);
    for (size_t i = first; i < lender_count; i++)
        if (gate_can_be_diverted(lenders[i].body - GATE_BODY))
            gate_divert(lenders[i].body - GATE_BODY);
}

void lending_add_function(uintptr_t function)
{
    for (size_t i = 0; i < lender_count; i++)
        if (lenders[i].body == gate_body_of(function) && !lenders[i].rule)
            return;
    const struct object *object = object_at(function);
    size_t first = lender_count, size = object->plan.gates_size;
    lend_frame(object, function, NULL);
    /* Other threads may be running the gates. An audit can do without, only more slowly. */
    if (lender_count > first &&
        sys(mprotect, object->gates, size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0) {
        divert_gates(object, first);
        sys(mprotect, object->gates, size, PROT_READ | PROT_EXEC);
    }
    forget_choices();
}

static void lend_pages(const struct policy_table *table, const struct policy_rule *rule,
                       uintptr_t at, uintptr_t end)
{
    for (const struct page_range *range; at < end && (range = range_at(at));) {
        uintptr_t low = at;
        const struct region *region = &regions[range->region];
        at = least(range_high(range), end);
        if (region_is_owned(range->region) && region->kind == POLICY_REGION_DATA &&
            policy_shares_from(table, rule, compartment_name(region->owner)))
            region_take_locked(region_within(range->region, rule, 0), low, at - low,
                               range->protection);
    }
}

static void lend(const struct object *object, const struct policy_table *table,
                 const struct policy_pattern *pattern, uint64_t address, uint64_t size)
{
    const struct policy_rule *rule = &policy_rules(table)[pattern->owner];
    uintptr_t start = object->base + address;
    if (address >= object->size)
        return;
    if (pattern->list == POLICY_VARIABLES)
        lend_pages(table, rule, start, start + least(size, object->size - address));
    else if (compartment_at(start) &&
             policy_shares_from(table, rule, compartment_name(compartment_at(start))))
        lend_frame(object, start, rule);
}

static void lend_by_address(const struct object *object, const struct policy_table *table,
                            const struct policy_pattern *pattern)
{
    const char *rest = text_after(policy_string(table, pattern->glob), object->name);
    if (!rest || !(rest = text_after(rest, "+0x")))
        return;
    uint64_t address = text_take_number(&rest, 16) - object->plan.link_base;
    const struct plan_symbol *symbol =
        object_symbol_at(object, PLAN_SYMBOLS, object->base + address);
    lend(object, table, pattern, address,
         *rest == ':' ? text_number(rest + 1)
         : symbol     ? symbol->address + symbol->size - address
                      : 1);
}

static void lend_by_name(const struct object *object, const struct policy_table *table,
                         enum policy_list list)
{
    object_each_row (symbol, object, PLAN_SYMBOLS, struct plan_symbol) {
        bool is_code = object_segment_flags(object, object->base + symbol->address) & PF_X;
        if (is_code != (list == POLICY_FRAMES))
            continue;
        struct policy_search search =
            policy_search(table, list, 0, object_string(object, symbol->name));
        for (const struct policy_pattern *pattern; (pattern = policy_next_match(&search));)
            lend(object, table, pattern, symbol->address, symbol->size);
    }
}

static bool is_owner(const struct object *object, const struct policy_table *table, uint32_t rule)
{
    for (uint32_t part = 0; part < object_count(object, PLAN_PARTS); part++)
        if (policy_shares_from(table, &policy_rules(table)[rule],
                               compartment_name(object_compartment(object, part))))
            return true;
    return false;
}

static void lend_listed(const struct object *object, const struct policy_table *table,
                        enum policy_list list)
{
    bool has_names = false, is_owned = false;
    for (uint32_t i = 0, rule = POLICY_NONE; table && i < table->patterns.count; i++) {
        const struct policy_pattern *pattern = &policy_patterns(table)[i];
        if (pattern->list != list)
            continue;
        if (pattern->owner != rule)
            is_owned = is_owner(object, table, rule = pattern->owner);
        if (is_owned && *text_find(policy_string(table, pattern->glob), "+0x"))
            lend_by_address(object, table, pattern);
        else
            has_names |= is_owned;
    }
    if (has_names)
        lend_by_name(object, table, list);
}

void lending_take_object(const struct object *object)
{
    uint64_t mask = keys_lock();
    forget_choices();
    /* An object that has been unloaded may have had its gates here. */
    for (size_t i = lender_count; i-- > 0;)
        if (lenders[i].body - object->gates < object->plan.gates_size)
            lenders[i] = lenders[--lender_count];
    size_t first = lender_count;
    for (size_t which = 0; which < SHARE_TABLE_COUNT; which++) {
        lend_listed(object, regions_table(object, which), POLICY_FRAMES);
        lend_listed(object, regions_table(object, which), POLICY_VARIABLES);
    }
    if (lender_count > first) {
        overlay_open_code(object, object->gates, object->plan.gates_size);
        divert_gates(object, first);
        overlay_close_code(object, object->gates, object->plan.gates_size, PROT_READ | PROT_EXEC);
    }
    keys_unlock(mask);
}

/* What a lent function calls is lent too, so the new stack is open to all that the old one was. */
static size_t choose_stack(size_t from, uintptr_t body)
{
    uint32_t region = compartment_of_stack(from)->stack_region;
    for (const struct lender *each = lenders; each < lenders + lender_count; each++)
        if (each->body == body)
            region = region_within(region, each->rule, each->rule ? 0 : body);
    size_t index = STACK_NATIVE + 1;
    while (index < compartment_stack_count() && compartment_of_stack(index)->stack_region != region)
        index++;
    if (index == compartment_stack_count())
        compartment_add_lent_stack(regions[region].owner, region);
    return index;
}

union compartment_word lending_stack_for(union compartment_word word, uint32_t role, uintptr_t body)
{
    size_t from = word_stack_index(word);
    const struct compartment *owner = gate_compartment(body);
    if (!lender_count || from <= STACK_NATIVE || role_holder(role) != owner ||
        owner_of_stack(from) != owner)
        return word;
    size_t offset = ((body >> CHOICE_ADDRESS_SHIFT) + word.stack_offset) & CHOICE_OFFSET_MASK;
    uint64_t *slot = &lending_choices[offset / STACK_WORDS];
    uint64_t choice = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (choice >> CHOICE_STACK_BITS != body) {
        uint64_t mask = keys_lock();
        choice = body << CHOICE_STACK_BITS | choose_stack(from, body) * STACK_WORDS;
        __atomic_store_n(slot, choice, __ATOMIC_RELEASE);
        has_choices = true;
        keys_unlock(mask);
    }
    word.stack_offset = (uint16_t)choice;
    return word;
}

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

/* A body, and the stack that it runs on. The slot tells which stack it was called on. */
static uint64_t choices[MOST_STACKS];
#define CHOICE_STACK_BITS 16

static void forget_choices(void)
{
    for (size_t i = 0; lender_count && i < COUNT_OF(choices); i++)
        if (choices[i])
            __atomic_store_n(&choices[i], 0, __ATOMIC_RELAXED);
}

static void lend_frame(const struct object *object, uintptr_t function,
                       const struct policy_rule *rule)
{
    static struct growing_table table;
    uintptr_t stub = object_stub_of(object, function), page = align_down(stub, PAGE_BYTES);
    size_t size = align_up(stub + GATE_BODY, PAGE_BYTES) - page;
    if (!stub || object_lender_at(object, function) != function)
        return;
    lenders = table_make_room(&table, (lender_count + 1) * sizeof *lenders, "lent frame");
    lenders[lender_count++] = (struct lender){stub + GATE_BODY, rule};
    shortcuts_close(object);
    if (!gate_can_be_diverted(stub))
        return;
    /* In an audit, other threads may be running the gates. It can do without, only more slowly. */
    if (!rule && sys(mprotect, page, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return;
    if (rule)
        overlay_open_code(object, page, size);
    gate_divert(stub);
    if (rule)
        overlay_close_code(object, page, size, PROT_READ | PROT_EXEC);
    else
        sys(mprotect, page, size, PROT_READ | PROT_EXEC);
}

void lending_add_function(uintptr_t function)
{
    for (size_t i = 0; i < lender_count; i++)
        if (lenders[i].body == gate_body_of(function) && !lenders[i].rule)
            return;
    lend_frame(object_at(function), function, NULL);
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
                         uint32_t rule, enum policy_list list)
{
    bool is_owner = false;
    for (uint32_t part = 0; part < object_count(object, PLAN_PARTS); part++)
        is_owner |= policy_shares_from(table, &policy_rules(table)[rule],
                                       compartment_name(object_compartment(object, part)));
    const struct plan_symbol *symbols = object_table(object, PLAN_SYMBOLS, struct plan_symbol);
    for (uint32_t i = 0; is_owner && i < object_count(object, PLAN_SYMBOLS); i++) {
        struct policy_search search =
            policy_search(table, list, rule, object_string(object, symbols[i].name));
        const struct policy_pattern *pattern = policy_next_match(&search);
        if (pattern)
            lend(object, table, pattern, symbols[i].address, symbols[i].size);
    }
}

void lending_take_object(const struct object *object)
{
    uint64_t mask = keys_lock();
    forget_choices();
    /* An object that has been unloaded may have had its gates here. */
    for (size_t i = lender_count; i-- > 0;)
        if (lenders[i].body - object->gates < object->plan.gates_size)
            lenders[i] = lenders[--lender_count];
    for (size_t which = 0; which < SHARE_TABLE_COUNT; which++) {
        const struct policy_table *table = regions_table(object, which);
        for (uint32_t i = 0; table && i < table->patterns.count; i++)
            if (policy_patterns(table)[i].list == POLICY_FRAMES ||
                policy_patterns(table)[i].list == POLICY_VARIABLES)
                lend_by_address(object, table, &policy_patterns(table)[i]);
        for (uint32_t rule = 0; table && rule < table->rules.count; rule++) {
            if (policy_rules(table)[rule].flags & POLICY_HAS_FRAMES)
                lend_by_name(object, table, rule, POLICY_FRAMES);
            if (policy_rules(table)[rule].flags & POLICY_HAS_VARIABLES)
                lend_by_name(object, table, rule, POLICY_VARIABLES);
        }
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
    uint64_t *slot = &choices[(body / GATE_ALIGNMENT + from) % MOST_STACKS];
    uint64_t choice = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (choice >> CHOICE_STACK_BITS != body) {
        uint64_t mask = keys_lock();
        choice = body << CHOICE_STACK_BITS | choose_stack(from, body);
        __atomic_store_n(slot, choice, __ATOMIC_RELEASE);
        keys_unlock(mask);
    }
    return word_on_stack(word, (uint16_t)choice);
}

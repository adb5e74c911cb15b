#include "rtld/keys/copies.h"

#include "rtld/core/imports.h"
#include "rtld/core/overlay.h"
#include "rtld/keys/regions.h"

static const struct object *program;
static uintptr_t pages;

static void each_fixed_segment(bool opens)
{
    const struct plan_load *loads = object_table(program, PLAN_LOADS, struct plan_load);
    for (uint32_t i = 0; i <= object_count(program, PLAN_LOADS); i++) {
        struct plan_load load =
            i ? loads[i - 1]
              : (struct plan_load){program->gates - program->base, program->plan.gates_size, PF_X};
        uintptr_t start = align_down(program->base + load.address, PAGE_BYTES);
        size_t size = program->base + load.address + load.size - start;
        if (opens && !(load.flags & PF_W))
            overlay_open_code(program, start, align_up(size, PAGE_BYTES));
        else if (!(load.flags & PF_W))
            overlay_close_code(program, start, align_up(size, PAGE_BYTES),
                               load.flags & PF_X ? PROT_READ | PROT_EXEC : PROT_READ);
    }
}

void copies_move(const struct object *object)
{
    const struct plan_copy *last =
        row_at_or_before(object_table(object, PLAN_COPIES, struct plan_copy),
                         object_count(object, PLAN_COPIES), sizeof *last, UINT32_MAX);
    /* A confined program would then be the one to fault. */
    if (!last || object_count(object, PLAN_PARTS) > 1 || object_compartment(object, 0)->is_confined)
        return;
    /* The analysis has checked that the new distances spell no hazard, but only for this place. */
    if ((uintptr_t)object->links != object->base + (uintptr_t)object->plan.links_address)
        return;
    size_t size = align_up(last->place + last->size, PAGE_BYTES);
    pages = (uintptr_t)sys_map((uintptr_t)object->links - size, size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (!pages)
        return;
    program = object;
    each_fixed_segment(true);
    object_each_row (use, program, PLAN_COPY_USES, struct plan_copy_use) {
        int64_t change = (int64_t)(pages - program->base) + use->change;
        if (use->kind == COPY_USE_WORD)
            *(uint64_t *)(program->base + use->place) += (uint64_t)change;
        else
            gate_adjust_distance((use->kind == COPY_USE_IN_GATES ? program->gates : program->base) +
                                     use->place,
                                 change);
    }
    each_fixed_segment(false);
}

/* The program can use even a private library's variable, so that stays the program's. */
static uint32_t home_of(const struct plan_copy *copy)
{
    struct compartment *owner = imports_definer_of(object_string(program, copy->name));
    return region_of(owner && !owner->is_private ? owner : object_compartment(program, 0),
                     POLICY_REGION_DATA);
}

/* So does a page that the variables of two owners share. */
void copies_take_pages(void)
{
    uint32_t count = program ? object_count(program, PLAN_COPIES) : 0;
    for (uint32_t first = 0, next; first < count; first = next) {
        const struct plan_copy *copies = object_table(program, PLAN_COPIES, struct plan_copy);
        uint32_t home = home_of(&copies[first]), end = copies[first].place + copies[first].size;
        for (next = first + 1; next < count && copies[next].place < align_up(end, PAGE_BYTES);
             next++) {
            end = copies[next].place + copies[next].size;
            if (home_of(&copies[next]) != home)
                home = region_of(object_compartment(program, 0), POLICY_REGION_DATA);
        }
        region_take(home, pages + copies[first].place, end - copies[first].place,
                    PROT_READ | PROT_WRITE);
    }
}

uintptr_t copies_origin(uintptr_t address)
{
    const struct plan_copy *copy =
        program
            ? row_at_or_before(object_table(program, PLAN_COPIES, struct plan_copy),
                               object_count(program, PLAN_COPIES), sizeof *copy, address - pages)
            : NULL;
    uintptr_t within = copy ? address - pages - copy->place : 0;
    return copy && within < copy->size ? program->base + copy->address + within : address;
}

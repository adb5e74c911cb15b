/* Writes each site's stub (gate.h shows a gate's) and patches the object to reach it. */
#include "tools/lib/analysis/x86_64/emit.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "gate.h"
#include "tools/lib/analysis/traits.h"
#include "tools/lib/analysis/x86_64/caged_stores.h"
#include "tools/lib/analysis/x86_64/constants.h"
#include "tools/lib/analysis/x86_64/hazards.h"
#include "tools/lib/analysis/x86_64/shortcuts.h"
#include "tools/lib/analysis/x86_64/sleepers.h"
#include "tools/lib/analysis/x86_64/starts.h"

/* Ten moved bytes hold at most five short branches, and each grows to nine. */
#define LONGEST_STUB 192
#define LONGEST_START 128
/* For the instructions that hazards.c has moved. */
#define SPARE_STUBS 16
/* Enough to change the second byte of a distance. */
#define FURTHEST_MOVE 256

void put(struct emitter *emitter, const void *bytes, size_t size)
{
    list_grow(&emitter->out->gates, size);
    memcpy(emitter->out->gates.items + here(emitter), bytes, size);
    emitter->out->gates.count += size;
}

struct emitter_mark emitter_mark(const struct emitter *emitter)
{
    const struct rewrite *out = emitter->out;
    return (struct emitter_mark){
        here(emitter),        out->moves.count,         out->detours.count,  out->jumps_in.count,
        out->jumps_out.count, emitter->head_uses.count, out->data_uses.count};
}

void emitter_go_back(struct emitter *emitter, struct emitter_mark mark)
{
    struct rewrite *out = emitter->out;
    out->gates.count = mark.stub;
    out->moves.count = mark.moves;
    out->detours.count = mark.detours;
    out->jumps_in.count = mark.jumps_in;
    out->jumps_out.count = mark.jumps_out;
    out->data_uses.count = mark.data_uses;
    emitter->head_uses.count = mark.head_uses;
}

static int32_t narrow(const struct emitter *emitter, int64_t distance)
{
    if (distance != (int32_t)distance)
        object_reject(emitter->survey->object, "it is too large for its gates to reach across");
    return (int32_t)distance;
}

void put_to_stub(struct emitter *emitter, int64_t stub)
{
    int32_t distance = narrow(emitter, stub - here(emitter) - (int64_t)sizeof distance);
    put(emitter, &distance, sizeof distance);
}

void put_to_object_from(struct emitter *emitter, uint32_t origin, int64_t address)
{
    struct rewrite *out = emitter->out;
    if ((uint64_t)address < NO_ADDRESS &&
        address_map_get(&emitter->loop_heads, (uint32_t)address, sizeof origin)) {
        list_add(&emitter->head_uses, {here(emitter), origin, (uint32_t)address});
        PUT(emitter, 0, 0, 0, 0);
        return;
    }
    int32_t distance = narrow(emitter, address - out->gates_address - origin);
    if (address > (int64_t)out->reach)
        out->reach = (uint64_t)address;
    list_add(&out->jumps_out, here(emitter));
    put(emitter, &distance, sizeof distance);
}

void put_to_object(struct emitter *emitter, int64_t address)
{
    put_to_object_from(emitter, here(emitter) + sizeof(int32_t), address);
}

static void put_jump_through_link(struct emitter *emitter, size_t link)
{
    PUT(emitter, 0xff, 0x25); // jmp *link(%rip)
    put_to_stub(emitter, (int64_t)link - emitter->out->links_size);
}

void note_move(struct emitter *emitter, uint32_t address)
{
    const struct plan_move *last = list_last(&emitter->out->moves);
    if (!last || last->address != address)
        list_add(&emitter->out->moves, {here(emitter), address, emitter->has_unwind_table});
}

void put_copy(struct emitter *emitter, const struct instruction *instruction)
{
    size_t length = instruction->form->length;
    size_t field = instruction->is_direct         ? instruction->form->immediate.offset
                   : instruction->is_rip_relative ? instruction->form->displacement.offset
                                                  : length;
    uint32_t end = here(emitter) + (uint32_t)length;
    put(emitter, instruction->bytes, field);
    if (field == length)
        return;
    if (emitter->survey->data_uses.count)
        list_add(&emitter->out->data_uses, {here(emitter), instruction->address + (uint32_t)field});
    put_to_object_from(emitter, end, instruction->target);
    put(emitter, instruction->bytes + field + sizeof(int32_t), end - here(emitter));
}

/* A table's base may be biased by a large index, to a place that the gates cannot reach in one
 * step. */
static bool is_far_address(const struct emitter *emitter, const struct instruction *instruction)
{
    return is(instruction, ZYDIS_MNEMONIC_LEA) && instruction->is_rip_relative &&
           !instruction->form->is_opaque && instruction->form->operand_width == 64 &&
           (uint64_t)instruction->target > emitter->survey->object->size;
}

static void put_far_address(struct emitter *emitter, struct instruction lea)
{
    int32_t rest = narrow(emitter, lea.target);
    uint8_t low = lea.form->modrm_register & 7;
    lea.target = 0;
    put_copy(emitter, &lea); // lea object(%rip), %reg
    note_move(emitter, PLAN_MOVE_NOWHERE);
    PUT(emitter, lea.form->modrm_register > 7 ? 0x4d : 0x48, 0x8d, 0x84 | low << 3,
        0x20 | low); // lea rest(%reg), %reg
    put(emitter, &rest, sizeof rest);
}

void put_jump(struct emitter *emitter, int64_t address)
{
    PUT(emitter, OP_JUMP);
    put_to_object(emitter, address);
}

/* The callee must see the original return address, or no exception could pass through it. */
static void put_call(struct emitter *emitter, const struct instruction *call)
{
    /* A real call, so that the processor's stack of predicted returns keeps its depth. */
    PUT(emitter, 0xe8, 0x01, 0x00, 0x00, 0x00); // call 1f
    uint32_t pushed = here(emitter);
    note_move(emitter, PLAN_MOVE_NOWHERE);
    PUT(emitter, OP_INT3);
    PUT(emitter, 0x48, 0x81, 0x04, 0x24); // 1: addq $distance, (%rsp)
    put_to_object_from(emitter, pushed, call->end);
    if (call->is_direct) {
        put_jump(emitter, call->target);
        return;
    }
    uint32_t modrm = here(emitter) + call->form->modrm_offset;
    put_copy(emitter, call);
    emitter->out->gates.items[modrm] += (4 - 2) << 3; // call is ff /2, jmp is ff /4
}

static void put_short_branch(struct emitter *emitter, const struct instruction *branch)
{
    uint8_t opcode = branch->form->opcode;
    if ((opcode & 0xf0) == OP_BRANCH_SHORT) {
        PUT(emitter, OP_ESCAPE, OP_BRANCH_NEAR | (opcode & 0x0f));
        put_to_object(emitter, branch->target);
        return;
    }
    /* loop and jrcxz have no long form. */
    put(emitter, branch->bytes, branch->form->length - 1U);
    PUT(emitter, SHORT_JUMP_BYTES); // branch 1f
    note_move(emitter, PLAN_MOVE_NOWHERE);
    PUT(emitter, OP_JUMP_SHORT, JUMP_BYTES); // jmp 2f
    put_jump(emitter, branch->target);       // 1: jmp target; 2:
}

static void put_syscall(struct emitter *emitter, const struct instruction *syscall)
{
    PUT(emitter, 0x4c, 0x8d, 0x1d); // lea original(%rip), %r11
    put_to_object(emitter, syscall->end);
    PUT(emitter, 0x48, 0x8d, 0x0d, 0x08, 0x00, 0x00, 0x00); // lea 1f(%rip), %rcx
    put_jump_through_link(emitter, offsetof(struct gate_links, syscall));
    PUT(emitter, OP_ESCAPE, 0x05); // syscall, for one that the runtime hands back; 1:
}

void put_instruction(struct emitter *emitter, const struct instruction *instruction)
{
    if (survey_has(emitter->survey, instruction->address, MARK_SYSCALL))
        put_syscall(emitter, instruction);
    else if (instruction->flow == FLOW_CALL)
        put_call(emitter, instruction);
    else if (instruction->flow == FLOW_JUMP && instruction->is_direct)
        put_jump(emitter, instruction->target);
    else if (instruction->is_direct && instruction->form->immediate.size == 1)
        put_short_branch(emitter, instruction);
    else if (is_far_address(emitter, instruction))
        put_far_address(emitter, *instruction);
    else if (hazards_lie_in_constant(instruction))
        constant_put_hidden(emitter, instruction);
    else if (!caged_stores_put(emitter, instruction))
        put_copy(emitter, instruction);
}

void put_moved(struct emitter *emitter, const struct site *site)
{
    struct instruction instruction;
    bool flowing = true;
    for (uint32_t at = site->start;
         at < site->moved_end && decode(emitter->survey->object, at, &instruction);
         at = instruction.end) {
        note_move(emitter, at);
        if (at != site->start &&
            hazards_may_start_before(emitter->out->gates.items + here(emitter)))
            PUT(emitter, OP_NOP);
        uint32_t *head = address_map_get(&emitter->loop_heads, at, sizeof *head);
        if (head)
            *head = here(emitter);
        put_instruction(emitter, &instruction);
        flowing = falls_through(&instruction) && instruction.flow != FLOW_CALL;
    }
    if (flowing) {
        note_move(emitter, site->moved_end);
        put_jump(emitter, site->moved_end);
    }
}

/* The test that the runtime is likeliest to want (rtld/core/open_gates.c). */
static void set_test(const struct rewrite *out, const struct gate *gate,
                     const struct gate_record *record)
{
    uint8_t *stub = out->gates.items + gate->stub;
    uint32_t tag = out->tags[gate->part], granted = gate_granted_by(gate);
    uint32_t open_to = TAG_IS_UNCHECKED | granted;
    if (out->has_keyed_tests)
        open_to = gate_open_with_keys(record, out->is_libcs,
                                      out->changes_new ? granted : granted & ~TAG_MAY_CALL_PASSING);
    gate_set_test(stub, out->has_open_gates && !gate->hook ? open_to : 0, tag);
    /* cmpw $half, %gs:6, with an empty prefix to make it as long. The half is in place already. */
    const uint8_t of_half[] = {0x66, 0x40, 0x81, 0x3c, 0x25, CONTEXT_TAG + 2, 0, 0, 0};
    if (out->has_keyed_tests && !gate_open_to(stub))
        memcpy(stub + GATE_OPCODE, of_half, sizeof of_half);
}

/* Returns where the function's first bytes should lead. */
static uint32_t put_gate(struct emitter *emitter, struct gate *gate)
{
    const struct rewrite *out = emitter->out;
    uint32_t stub = gate->stub = here(emitter);
    int64_t part = (int64_t)(sizeof(struct gate_links) + gate->part * sizeof(struct gate_part));
    struct gate_record record = {
        .to_part = narrow(emitter, part - out->links_size - stub - GATE_BODY),
        .stack_bytes = gate->stack_bytes,
        .hook = (uint8_t)gate->hook,
        .callbacks =
            gate->traits & GATE_IS_CHECKED ? gate_checks_of(gate->destinations) : gate->callbacks,
        .oddities = gate->oddities,
        .hides = gate->hides,
        .clears = (int16_t)gate->clears,
        .traits = gate->traits,
    };
    bool is_quick = gate_is_quick(&record);
    put(emitter, &record, sizeof record);
    PUT(emitter, 0x4c, 0x89, 0x5c, 0x24, 0xf8); // save: mov %r11, -8(%rsp)
    PUT(emitter, 0x4c, 0x8d, 0x1d);             // lea body(%rip), %r11
    put_to_stub(emitter, stub + GATE_BODY);
    put_jump_through_link(emitter, is_quick ? offsetof(struct gate_links, quick)
                                   : gate_is_listed_as(gate, FUNCTION_IS_ONCE)
                                       ? offsetof(struct gate_links, once)
                                       : offsetof(struct gate_links, general));
    PUT(emitter, 0x65, 0, 0, 0x25, CONTEXT_TAG, 0, 0, 0, 0, 0, 0, 0); // entry: a test of the tag
    PUT(emitter, 0, (uint8_t)(GATE_SAVE - GATE_BODY));                // a branch to save
    set_test(out, gate, &record);
    return stub + (gate->hook ? GATE_SAVE : GATE_ENTRY);
}

void note_patch(struct emitter *emitter, uint32_t address, uint32_t size)
{
    list_add(&emitter->out->patched, {address, address + size});
}

static uint8_t *patch(struct emitter *emitter, uint32_t address, uint32_t size)
{
    const struct elf_object *object = emitter->survey->object;
    size_t available;
    note_patch(emitter, address, size);
    return emitter->out->file + (object_bytes(object, address, &available) - object->file);
}

static void patch_jump(struct emitter *emitter, uint32_t address, uint32_t stub)
{
    int32_t distance = narrow(emitter, emitter->out->gates_address + stub - address - JUMP_BYTES);
    uint8_t *bytes = patch(emitter, address, JUMP_BYTES);
    bytes[0] = OP_JUMP;
    memcpy(bytes + 1, &distance, sizeof distance);
    list_add(&emitter->out->jumps_in, address + 1);
}

void patch_island(struct emitter *emitter, uint32_t island, uint32_t stub)
{
    patch_jump(emitter, island, stub);
    list_add(&emitter->out->detours, {island, stub});
}

static void redirect(struct emitter *emitter, const struct site *site, uint32_t stub)
{
    if (site->kind == SITE_JUMP) {
        patch_jump(emitter, site->start, stub);
        emitter->out->jumps_in.count -= site->gate && site->gate->sleeps;
    } else if (site->kind == SITE_ISLAND) {
        uint8_t *bytes = patch(emitter, site->start, SHORT_JUMP_BYTES);
        bytes[0] = OP_JUMP_SHORT;
        bytes[1] = (uint8_t)(site->island - site->start - SHORT_JUMP_BYTES);
        patch_island(emitter, site->island, stub);
    } else {
        *patch(emitter, site->start, 1) = OP_INVALID;
        list_add(&emitter->out->detours, {site->start, stub});
        emitter->out->has_traps = true;
    }
}

static void put_site(struct emitter *emitter, const struct site *site)
{
    while (here(emitter) % GATE_ALIGNMENT)
        PUT(emitter, OP_INT3);
    emitter->has_unwind_table = survey_function_at(emitter->survey, site->start) != NULL;
    list_add(&emitter->out->moves, {here(emitter), site->start, emitter->has_unwind_table});
    uint32_t entry = site->gate ? put_gate(emitter, site->gate) : here(emitter);
    put_moved(emitter, site);
    redirect(emitter, site, entry);
}

static bool has_hazard(const struct emitter *emitter, const struct site *site, uint32_t stub)
{
    const struct elf_object *object = emitter->survey->object;
    const struct rewrite *out = emitter->out;
    size_t available;
    const uint8_t *jump =
        object_bytes(object, site->kind == SITE_ISLAND ? site->island : site->start, &available);
    jump = out->file + (jump - object->file);
    return hazards_lie_in(out->gates.items + stub, out->gates.items + here(emitter)) ||
           hazards_lie_in(jump, jump + least(available, JUMP_BYTES + 2));
}

/* A distance may happen to spell a hazard. It is different once the stub lies further on. */
static void put_site_without_hazard(struct emitter *emitter, const struct site *site)
{
    for (uint32_t first = here(emitter);;) {
        struct emitter_mark before = emitter_mark(emitter);
        put_site(emitter, site);
        if (!has_hazard(emitter, site, before.stub) || before.stub - first > FURTHEST_MOVE)
            return;
        uint32_t end = here(emitter);
        emitter_go_back(emitter, before);
        while (here(emitter) < end)
            PUT(emitter, OP_INT3);
    }
}

/* The next stub's record could complete what the last distance begins. */
static void end_stub(struct emitter *emitter)
{
    if (hazards_may_start_before(emitter->out->gates.items + here(emitter)))
        PUT(emitter, OP_INT3);
}

static void list_loop_heads(struct emitter *emitter, const struct site *site)
{
    for (uint32_t at = site->start + 1; site->moves_loop_head && at < site->moved_end; at++)
        if (survey_has(emitter->survey, at, MARK_LOOP_HEAD))
            *(uint32_t *)address_map_put(&emitter->loop_heads, at, sizeof at, &(bool){0}) = 0;
}

/* A function's cold part may come before it, so these distances are known last. */
static void lead_to_loop_heads(struct emitter *emitter)
{
    list_each (use, &emitter->head_uses) {
        uint32_t distance =
            *(uint32_t *)address_map_get(&emitter->loop_heads, use->head, sizeof distance) -
            use->origin;
        memcpy(emitter->out->gates.items + use->field, &distance, sizeof distance);
    }
}

size_t arch_gates_size_bound(const struct survey *survey)
{
    size_t others = survey->syscalls.count + 2 * survey->caged_stores.count + SPARE_STUBS;
    return (survey->gates.count + others) * LONGEST_STUB +
           survey->gates.count * (LONGEST_START + LONGEST_STUB);
}

void arch_rewrite(struct survey *survey, struct rewrite *rewrite)
{
    struct emitter emitter = {.survey = survey, .out = rewrite};
    struct sites sites = {0};
    if (survey->gates.count && survey->is_for_keys)
        hazards_displace(survey);
    sites_place(survey, &sites);
    sleepers_choose(&emitter, &sites);
    /* Whatever jumps into the bytes that a patch took must trap, not run half an instruction. */
    list_each (site, &sites.list)
        memset(patch(&emitter, site->start, site->end - site->start), OP_INT3,
               site->end - site->start);

    if (survey->caged_stores.count)
        caged_stores_put_shared(&emitter);
    list_each (site, &sites.list)
        list_loop_heads(&emitter, site);
    list_each (site, &sites.list) {
        survey_expect_later(survey, site, &sites.list);
        put_site_without_hazard(&emitter, site);
        end_stub(&emitter);
    }
    list_each (site, &sites.list) {
        survey_expect_later(survey, site, &sites.list);
        if (site->gate)
            starts_put(&emitter, site);
    }
    shortcuts_put(&emitter, &sites);
    lead_to_loop_heads(&emitter);
    sleepers_put(&emitter, &sites);
    list_sort(&rewrite->detours);
    if (survey->is_for_keys)
        hazards_list(survey, rewrite);
    free(sites.list.items);
}

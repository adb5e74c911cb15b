#include "tools/lib/analysis/x86_64/hazards.h"

#include <stdlib.h>
#include <string.h>

#include "gate.h"
#include "kernel.h"
#include "tools/lib/analysis/x86_64/constants.h"
#include "tools/lib/analysis/x86_64/streams.h"
#include "tools/lib/analysis/x86_64/undescribed.h"

#define ESCAPE 0x0f
/* Intel APX's prefix. If the byte after it has this bit, the two stand for ESCAPE. */
#define REX2 0xd5
#define REX2_ESCAPES 0x80
#define REPEAT_PREFIX 0xf3
#define LONGEST_UNDESCRIBED (64 * 1024)

static bool is_prefix(uint8_t byte)
{
    return (byte & 0xf0) == 0x40 || (byte && strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf2", byte));
}

static bool follows_repeat_prefix(const uint8_t *start, const uint8_t *at)
{
    while (at > start && is_prefix(at[-1]))
        at--;
    return at > start && at[-1] == REPEAT_PREFIX;
}

/* How many bytes there stand for ESCAPE, or 0. Two more follow in each hazard's opcode. */
static size_t escape_bytes(const uint8_t *at, const uint8_t *end)
{
    return *at == ESCAPE ? 1 : *at == REX2 && at + 1 < end && (at[1] & REX2_ESCAPES) ? 2 : 0;
}

static bool is_hazard(const uint8_t *start, const uint8_t *at, const uint8_t *end)
{
    size_t escape = escape_bytes(at, end);
    if (!escape || (size_t)(end - at) < escape + 2)
        return false;
    uint8_t opcode = at[escape], modrm = at[escape + 1];
    unsigned mode = modrm >> 6, operation = modrm >> 3 & 7;
    bool is_wrpkru = opcode == 0x01 && modrm == 0xef;
    /* With REX2, xrstor is an invalid instruction. */
    bool is_xrstor = opcode == 0xae && mode != 3 && operation == 5 && *at == ESCAPE;
    bool sets_base = opcode == 0xae && mode == 3 && (operation == 2 || operation == 3);
    return is_wrpkru || is_xrstor || (sets_base && follows_repeat_prefix(start, at));
}

/* Whether any of 16 places has a pair of bytes that a hazard's opcode may start with. */
static bool may_hold_opcode(const uint8_t *at)
{
    typedef uint8_t sixteen __attribute__((vector_size(16)));
    sixteen first, second;
    memcpy(&first, at, sizeof first);
    memcpy(&second, at + 1, sizeof second);
    sixteen found =
        (sixteen)(((first == ESCAPE) & ((second == 0x01) | (second == 0xae))) | (first == REX2));
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return halves[0] | halves[1];
}

/* The next place from `at` on that has the opcode of a hazard, or NULL. */
static const uint8_t *next_opcode(const uint8_t *start, const uint8_t *at, const uint8_t *end)
{
    while (at < end) {
        while (end - at > 16 && !may_hold_opcode(at))
            at += 16;
        for (const uint8_t *stop = end - at > 16 ? at + 16 : end; at < stop; at++)
            if ((*at == ESCAPE || *at == REX2) && is_hazard(start, at, end))
                return at;
    }
    return NULL;
}

/* Decodes from the start of the function, or outside the unwind table from the last symbol. */
static bool decode_around(const struct survey *survey, uint32_t address, struct instruction *found)
{
    const struct function *function = survey_function_at(survey, address);
    const struct extent *code = object_code_at(survey->object, address);
    if (!code)
        return false;
    uint32_t at = function ? function->extent.start : address;
    for (; !function && at > code->start && !survey_has(survey, at, MARK_FUNCTION); at--)
        if (address - at > LONGEST_UNDESCRIBED)
            return false;
    while (decode(survey->object, at, found) && (at = found->end) <= address)
        ;
    return at > address;
}

bool hazards_may_start_before(const uint8_t *end)
{
    bool ends_in_opcode = end[-1] == 0x01 || end[-1] == 0xae;
    return end[-1] == ESCAPE || end[-1] == REX2 || escape_bytes(end - 2, end) == 2 ||
           (ends_in_opcode && (end[-2] == ESCAPE || escape_bytes(end - 3, end) == 2));
}

bool hazards_lie_in(const uint8_t *start, const uint8_t *end)
{
    return next_opcode(start, start, end);
}

bool hazards_lie_in_constant(const struct instruction *instruction)
{
    const struct form *form = instruction->form;
    struct field constant = form->immediate.size ? form->immediate : form->displacement;
    return constant.size >= sizeof(int32_t) &&
           hazards_lie_in(instruction->bytes + constant.offset - (constant.offset > 1 ? 2 : 1),
                          instruction->bytes + form->length) &&
           constant_can_be_hidden(instruction);
}

/* Outside the unwind table the bytes may be data, unless control can reach them. */
static bool find_holder(const struct survey *survey, bool **is_reached, uint32_t address,
                        struct instruction *holder)
{
    if (survey_function_at(survey, address))
        return decode_around(survey, address, holder);
    if (!*is_reached)
        *is_reached = undescribed_find_reached(survey);
    uint32_t at = address;
    while (at && address - at < ZYDIS_MAX_INSTRUCTION_LENGTH && !(*is_reached)[at])
        at--;
    return (*is_reached)[at] && decode(survey->object, at, holder) && holder->end > address;
}

void hazards_displace(struct survey *survey)
{
    bool *is_reached = NULL;
    list_each (code, &survey->object->code) {
        size_t available;
        const uint8_t *start = object_bytes(survey->object, code->start, &available);
        const uint8_t *end = start + (code->end - code->start);
        for (const uint8_t *at = start; (at = next_opcode(start, at, end)); at++) {
            uint32_t address = code->start + (uint32_t)(at - start);
            struct instruction holder, listed;
            if (!find_holder(survey, &is_reached, address, &holder))
                continue;
            bool has_distance = holder.address != address &&
                                holder.form->length > sizeof(int32_t) &&
                                (holder.is_direct || holder.is_rip_relative);
            /* In the gates, it is known where each instruction starts. */
            bool is_lost =
                !decode_around(survey, address, &listed) || listed.address != holder.address;
            if (has_distance || is_lost || address + escape_bytes(at, end) + 2 > holder.end ||
                hazards_lie_in_constant(&holder))
                list_add(&survey->displaced, holder.address);
        }
    }
    free(is_reached);
}

/* `holder` is the instruction at `place`, and the opcode that was found lies `offset` bytes in. */
static struct plan_hazard describe(struct instruction *holder, uint32_t place, uint32_t offset)
{
    bool is_xrstor = is(holder, ZYDIS_MNEMONIC_XRSTOR) || is(holder, ZYDIS_MNEMONIC_XRSTOR64);
    bool sets_base = is(holder, ZYDIS_MNEMONIC_WRGSBASE) || is(holder, ZYDIS_MNEMONIC_WRFSBASE);
    bool is_meant = is_xrstor || sets_base || is(holder, ZYDIS_MNEMONIC_WRPKRU);
    if (!is_meant || offset + 2 != holder->form->modrm_offset)
        return (struct plan_hazard){.place = place + offset, .kind = HAZARD_HIDDEN};
    struct plan_hazard hazard = {.place = place,
                                 .opcode_offset = (uint8_t)offset,
                                 .length = holder->form->length,
                                 .kind = sets_base ? HAZARD_SETS_CONTEXT : HAZARD_SETS_RIGHTS};
    const struct form_operand *operand = operands_of(holder);
    if (is_xrstor && operand->mem.index == ZYDIS_REGISTER_NONE &&
        operand->mem.base >= ZYDIS_REGISTER_RAX && operand->mem.base <= ZYDIS_REGISTER_R15) {
        hazard.kind = HAZARD_RESTORES_STATE;
        hazard.base = (uint8_t)(operand->mem.base - ZYDIS_REGISTER_RAX);
        hazard.displacement = (int32_t)displacement_of(holder);
    }
    return hazard;
}

static bool page_has_code(const struct elf_object *object, uint32_t address)
{
    uint32_t page = address & -PAGE_BYTES;
    list_each (code, &object->code)
        if (code->start < page + PAGE_BYTES && code->end > page)
            return true;
    return false;
}

/* Whole pages are mapped, so what shares a page with code counts too. */
static void list_in_segment(const struct survey *survey, struct rewrite *rewrite,
                            const Elf64_Phdr *segment)
{
    const struct elf_object *object = survey->object;
    uint64_t first = segment->p_offset & -PAGE_BYTES;
    uint64_t last = (segment->p_offset + segment->p_filesz + PAGE_BYTES - 1) & -PAGE_BYTES;
    const uint8_t *start = rewrite->file + first;
    const uint8_t *end = rewrite->file + (last < object->file_size ? last : object->file_size);
    for (const uint8_t *at = start; (at = next_opcode(start, at, end)); at++) {
        uint32_t address =
            (uint32_t)((segment->p_vaddr & -PAGE_BYTES) - object->base + (size_t)(at - start));
        struct instruction holder;
        bool is_decoded =
            !survey_has(survey, address, MARK_CLAIMED) && decode_around(survey, address, &holder);
        uint8_t kind = page_has_code(object, address) ? HAZARD_HIDDEN : HAZARD_IN_DATA;
        list_add(&rewrite->hazards,
                 is_decoded ? describe(&holder, holder.address, address - holder.address)
                            : (struct plan_hazard){.place = address, .kind = kind});
    }
}

static void list_in_gates(const struct survey *survey, struct rewrite *rewrite)
{
    const uint8_t *start = rewrite->gates.items, *end = start + rewrite->gates.count;
    for (const uint8_t *at = start; (at = next_opcode(start, at, end)); at++) {
        uint32_t stub = (uint32_t)(at - start);
        const struct plan_move *move = list_at_or_before(&rewrite->moves, stub);
        struct instruction holder;
        struct plan_hazard hazard = {.place = stub, .kind = HAZARD_HIDDEN};
        if (move->address != PLAN_MOVE_NOWHERE && decode(survey->object, move->address, &holder)) {
            /* A gate's row starts before its code. */
            bool is_first = move->stub % GATE_ALIGNMENT == 0 && stub >= move->stub + GATE_BODY;
            uint32_t place = move->stub + (is_first ? GATE_BODY : 0);
            hazard = describe(&holder, place, stub - place);
        }
        hazard.is_in_gates = true;
        list_add(&rewrite->hazards, hazard);
    }
}

void hazards_list(const struct survey *survey, struct rewrite *rewrite)
{
    for (size_t i = 0; i < survey->object->segment_count; i++) {
        const Elf64_Phdr *segment = &survey->object->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            list_in_segment(survey, rewrite, segment);
    }
    list_in_gates(survey, rewrite);
    struct instruction moved;
    list_each (address, &survey->displaced)
        if (decode(survey->object, *address, &moved) && hazards_lie_in_constant(&moved))
            list_add(&rewrite->hazards, {.place = *address, .kind = HAZARD_WAS_IN_CONSTANT});
    streams_list_tests(survey, rewrite);
}

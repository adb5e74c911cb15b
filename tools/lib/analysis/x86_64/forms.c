#include "tools/lib/analysis/x86_64/forms.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "policy/files/memory.h"
#include "tools/lib/analysis/x86_64/opaque.h"

#define MODRM_RELATIVE 5
#define SIB_SCALE 0x40
#define SIB_SCALES (3 * SIB_SCALE)
/* Constants that are read as code have endless forms. The tree then starts afresh. */
#define MOST_NODES (1U << 16)
#define MOST_SPARSE_ENTRIES (1U << 21)
#define FEWEST_SPARSE_BITS 12
#define FEWEST_FORMS (1U << 13)
#define MOST_FORMS (1U << FORM_NUMBER_BITS)
#define OPERANDS_PER_BLOCK 2048
#define COMMON_FLAGS (ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF)

_Static_assert(sizeof(struct form) == 64, "a form fills a line of the cache");

struct form_tree form_tree;
static struct {
    size_t node_count, node_capacity, form_count, form_capacity;
    struct form_operand *spare_operands;
    size_t spare_count;
    ZydisDecoder decoder;
    /* A hash table of the entries below the dense levels. */
    struct {
        struct sparse_slot {
            uint32_t key;
            union form_entry entry;
        } * slots;
        size_t count, node_count;
        unsigned bits;
    } sparse;
} store;

void forms_forget(void)
{
    memset(&form_tree, 0, sizeof form_tree);
    memset(&store, 0, sizeof store);
}

static enum flow flow_of(const ZydisDecodedInstruction *raw)
{
    switch (raw->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return FLOW_JUMP;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return FLOW_STOP;
    default:
        return raw->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_NEXT;
    }
}

static struct form describe(const ZydisDecodedInstruction *raw, bool is_opaque)
{
    bool has_modrm = raw->attributes & ZYDIS_ATTRIB_HAS_MODRM;
    const ZydisAccessedFlags *flags = raw->cpu_flags;
    return (struct form){
        .length = raw->length,
        .flow = flow_of(raw),
        .is_direct = raw->raw.imm[0].is_relative,
        .is_rip_relative = has_modrm && raw->raw.modrm.mod == 0 &&
                           raw->raw.modrm.rm == MODRM_RELATIVE && raw->raw.disp.size == 32,
        .is_opaque = is_opaque,
        .is_privileged = (raw->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) ||
                         raw->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR,
        .is_evex = raw->encoding >= ZYDIS_INSTRUCTION_ENCODING_EVEX,
        .immediate_is_signed = raw->raw.imm[0].is_signed,
        .displacement = {raw->raw.disp.offset, raw->raw.disp.size / 8},
        .immediate = {raw->raw.imm[0].offset, raw->raw.imm[0].size / 8},
        .mnemonic = raw->mnemonic,
        .category = raw->meta.category,
        .opcode = raw->opcode,
        .operand_width = raw->operand_width,
        .modrm_offset = raw->raw.modrm.offset,
        .modrm_register = raw->raw.modrm.reg | raw->raw.rex.R << 3,
        .operand_count = raw->operand_count,
        .visible_count = raw->operand_count_visible,
        .tests_flags = flags && (flags->tested & COMMON_FLAGS),
        .sets_flags = flags && ((flags->modified | flags->set_0 | flags->set_1) & COMMON_FLAGS),
    };
}

/* In a few encodings the last byte is an opcode or names a register, so it is part of the form. */
static unsigned bytes_in_common(const struct form *form, const ZydisDecodedInstruction *raw)
{
    bool may_end_in_register = form->immediate.size && raw->operand_count_visible > 3 &&
                               (raw->encoding == ZYDIS_INSTRUCTION_ENCODING_XOP ||
                                (raw->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX &&
                                 raw->opcode >= 0x48 && raw->opcode < 0x80));
    if (form->is_opaque || may_end_in_register || raw->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW)
        return form->length;
    return form->displacement.size ? form->displacement.offset
           : form->immediate.size  ? form->immediate.offset
                                   : form->length;
}

static uint32_t add_node(void)
{
    form_tree.entries = list_reserve(form_tree.entries, &store.node_capacity, store.node_count + 1,
                                     NODE_ENTRIES * sizeof *form_tree.entries);
    uint32_t node = (uint32_t)store.node_count++ * NODE_ENTRIES;
    memset(form_tree.entries + node, 0, NODE_ENTRIES * sizeof *form_tree.entries);
    return node;
}

static uint32_t add_sparse_node(bool is_for_sib)
{
    return (uint32_t)++store.sparse.node_count * NODE_ENTRIES + (is_for_sib ? SIB_SCALES : 0);
}

/* A SIB byte's node has the bits of the scale set, so that those make no difference. */
static uint32_t sparse_key(uint32_t node, uint8_t byte)
{
    return node | byte;
}

/* The slot that has the key, or else an empty one. */
static struct sparse_slot *sparse_slot_for(uint32_t key)
{
    size_t slot = hash_slot(key, store.sparse.bits);
    while (store.sparse.slots[slot].key && store.sparse.slots[slot].key != key)
        slot = (slot + 1) & ((1UL << store.sparse.bits) - 1);
    return &store.sparse.slots[slot];
}

static union form_entry *sparse_put(uint32_t key)
{
    if (2 * store.sparse.count >= 1UL << store.sparse.bits) {
        struct sparse_slot *old = store.sparse.slots, *end = old + (1UL << store.sparse.bits);
        store.sparse.slots = allocate_zeroed(sizeof *old << (store.sparse.bits += 2));
        for (const struct sparse_slot *slot = old; slot != end; slot++)
            if (slot->key)
                *sparse_slot_for(slot->key) = *slot;
        free(old);
    }
    struct sparse_slot *slot = sparse_slot_for(key);
    store.sparse.count += !slot->key;
    slot->key = key;
    return &slot->entry;
}

union form_entry form_entry_of_long(union form_entry entry, const uint8_t *bytes)
{
    for (bytes += DENSE_LEVELS; !entry.summary.is_form && entry.node; bytes++)
        entry = sparse_slot_for(sparse_key(entry.node, *bytes))->entry;
    return entry;
}

static bool is_frame_register(ZydisRegister name)
{
    return name == ZYDIS_REGISTER_RSP || name == ZYDIS_REGISTER_RBP;
}

static void note_frame(struct form *form)
{
    int count = 0;
    for (int i = 0;
         form->modrm_offset && form->mnemonic != ZYDIS_MNEMONIC_NOP && i < form->visible_count;
         i++) {
        const struct form_operand *operand = &form->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            count += is_frame_register(operand->reg.whole);
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
            !(is_frame_register(operand->mem.base) || is_frame_register(operand->mem.index)))
            continue;
        count++;
        if (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && !operand->mem.index &&
            operand->size / 8 <= UINT8_MAX) {
            form->slot.base = (uint8_t)operand->mem.base;
            form->slot.bytes = (uint8_t)(operand->size / 8);
            form->slot.is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        }
    }
    form->names_frame = count > 0;
    form->slot.base = count == 1 ? form->slot.base : ZYDIS_REGISTER_NONE;
}

static struct form_operand reduce(const ZydisDecodedOperand *raw)
{
    struct form_operand operand = {raw->type, raw->visibility, raw->actions, .size = raw->size};
    if (raw->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        operand.reg.value = raw->reg.value;
        operand.reg.whole =
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, raw->reg.value);
    } else if (raw->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        operand.mem = (__typeof__(operand.mem)){raw->mem.base, raw->mem.index, raw->mem.segment,
                                                raw->mem.type, (uint8_t)raw->mem.disp.value};
    }
    return operand;
}

static void add_operands(struct form *form, const ZydisDecoderContext *context,
                         ZydisDecodedInstruction *raw)
{
    size_t count = greatest(form->operand_count, 2);
    if (store.spare_count < count) {
        store.spare_count = OPERANDS_PER_BLOCK;
        store.spare_operands = allocate_zeroed(OPERANDS_PER_BLOCK * sizeof *store.spare_operands);
    }
    store.spare_count -= count;
    struct form_operand *operands = store.spare_operands + store.spare_count;
    ZydisDecodedOperand decoded[ZYDIS_MAX_OPERAND_COUNT];
    raw->raw.disp.value = 1;
    if (!form->is_opaque && ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&store.decoder, context, raw,
                                                                    decoded, form->operand_count)))
        for (int i = 0; i < form->operand_count; i++)
            operands[i] = reduce(&decoded[i]);
    form->operands = operands;
    note_frame(form);
}

static struct form_summary add_form(const struct form *form)
{
    if (store.form_count == MOST_FORMS)
        policy_checked(NULL);
    if (store.form_count == store.form_capacity) {
        /* The old array stays, since decoded instructions point into it. */
        const struct form *old = form_tree.forms;
        store.form_capacity = greatest(4 * store.form_capacity, FEWEST_FORMS);
        form_tree.forms =
            policy_checked(aligned_alloc(sizeof *form, store.form_capacity * sizeof *form));
        if (old)
            memcpy(form_tree.forms, old, store.form_count * sizeof *form);
    }
    form_tree.forms[store.form_count] = *form;
    bool is_plain = form->flow == FLOW_NEXT && !form->is_opaque && !form->is_rip_relative &&
                    form->immediate.size < sizeof(uint32_t) &&
                    form->mnemonic != ZYDIS_MNEMONIC_NOP && form->mnemonic != ZYDIS_MNEMONIC_INT3 &&
                    form->mnemonic != ZYDIS_MNEMONIC_SYSCALL;
    return (struct form_summary){form->length, is_plain, form->names_frame, store.form_count++,
                                 true};
}

void form_tree_start(void)
{
    if (store.node_count && store.node_count <= MOST_NODES &&
        store.sparse.count <= MOST_SPARSE_ENTRIES)
        return;
    free(store.sparse.slots);
    store.sparse = (__typeof__(store.sparse)){
        allocate_zeroed(sizeof *store.sparse.slots << FEWEST_SPARSE_BITS),
        .bits = FEWEST_SPARSE_BITS};
    ZydisDecoderInit(&store.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (store.node_count = 0; store.node_count <= ROOT_NODE / NODE_ENTRIES;)
        add_node();
}

static union form_entry *entry_to_set(uint32_t node, const uint8_t *bytes, unsigned level)
{
    if (level < DENSE_LEVELS)
        return &form_tree.entries[node + bytes[level]];
    return sparse_put(sparse_key(node, bytes[level]));
}

/* Its leaf is at the level `last`. A SIB byte, if it has one, is at the level `sib`. */
static struct form_summary plant(const struct form *form, const uint8_t *bytes, unsigned last,
                                 unsigned sib)
{
    uint32_t node = ROOT_NODE;
    for (unsigned level = 0; level < last; level++) {
        union form_entry next = *entry_to_set(node, bytes, level);
        if (next.summary.is_form)
            return add_form(form);
        if (!next.node) {
            next.node = level + 1 < DENSE_LEVELS ? add_node() : add_sparse_node(level + 1 == sib);
            *entry_to_set(node, bytes, level) = next;
        }
        node = next.node;
    }
    union form_entry *leaf = entry_to_set(node, bytes, last);
    if (leaf->summary.is_form)
        return leaf->summary;
    leaf->summary = add_form(form);
    for (unsigned scale = 0; sib && last == sib && last < DENSE_LEVELS && scale < NODE_ENTRIES;
         scale += SIB_SCALE)
        form_tree.entries[node + scale + bytes[last] % SIB_SCALE] = *leaf;
    return leaf->summary;
}

struct form_summary form_learn(const uint8_t *bytes, size_t available)
{
    form_tree_start();
    ZydisDecodedInstruction raw;
    ZydisDecoderContext context;
    bool is_opaque = ZYAN_FAILED(
        ZydisDecoderDecodeInstruction(&store.decoder, &context, bytes, available, &raw));
    if (is_opaque && !opaque_decode(&store.decoder, bytes, available, &raw))
        return (struct form_summary){0};
    struct form form = describe(&raw, is_opaque);
    add_operands(&form, &context, &raw);
    bool has_sib = !is_opaque && (raw.attributes & ZYDIS_ATTRIB_HAS_SIB);
    return plant(&form, bytes, bytes_in_common(&form, &raw) - 1, has_sib ? raw.raw.sib.offset : 0);
}

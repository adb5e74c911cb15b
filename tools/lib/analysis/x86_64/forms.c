#include "tools/lib/analysis/x86_64/forms.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "policy/files/memory.h"
#include "tools/lib/analysis/x86_64/opaque.h"

#define MODRM_RSP 4
#define MODRM_RBP 5
/* Constants that are read as code have endless forms. The tree then starts afresh. */
#define MOST_NODES (1U << 16)
#define MOST_FORMS (1U << 22)
#define FORMS_PER_BLOCK 256

_Static_assert(sizeof(struct form) == 64, "a form fills a line of the cache");

struct form_tree form_tree;
static struct {
    size_t node_count, node_capacity, form_count, form_capacity;
    struct form *block;
    ZydisDecoder decoder;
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

static bool may_name_frame(const ZydisDecodedInstruction *raw)
{
    unsigned first = raw->raw.modrm.reg, second = raw->raw.modrm.rm;
    return raw->mnemonic != ZYDIS_MNEMONIC_NOP &&
           (first == MODRM_RSP || first == MODRM_RBP || second == MODRM_RSP ||
            (second == MODRM_RBP && raw->raw.modrm.mod != 0));
}

static struct form describe(const ZydisDecodedInstruction *raw, bool is_opaque)
{
    bool has_modrm = raw->attributes & ZYDIS_ATTRIB_HAS_MODRM;
    return (struct form){
        .length = raw->length,
        .flow = flow_of(raw),
        .is_direct = raw->raw.imm[0].is_relative,
        .is_rip_relative = has_modrm && raw->raw.modrm.mod == 0 && raw->raw.modrm.rm == MODRM_RBP &&
                           raw->raw.disp.size == 32,
        .is_opaque = is_opaque,
        .may_name_frame = has_modrm && may_name_frame(raw),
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
        .flags = raw->cpu_flags,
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
    form_tree.nodes = list_reserve(form_tree.nodes, &store.node_capacity, store.node_count + 1,
                                   sizeof *form_tree.nodes);
    memset(form_tree.nodes[store.node_count], 0, sizeof *form_tree.nodes);
    return (uint32_t)store.node_count++;
}

static struct form_summary add_form(const struct form *form)
{
    if (store.form_count % FORMS_PER_BLOCK == 0)
        store.block = policy_checked(aligned_alloc(sizeof *form, FORMS_PER_BLOCK * sizeof *form));
    form_tree.forms = list_reserve(form_tree.forms, &store.form_capacity, store.form_count + 1,
                                   sizeof(struct form *));
    form_tree.forms[store.form_count] = memcpy(store.block++, form, sizeof *form);
    bool is_plain = form->flow == FLOW_NEXT && !form->is_opaque && !form->is_rip_relative &&
                    form->immediate.size < sizeof(uint32_t) &&
                    form->mnemonic != ZYDIS_MNEMONIC_NOP && form->mnemonic != ZYDIS_MNEMONIC_INT3 &&
                    form->mnemonic != ZYDIS_MNEMONIC_SYSCALL;
    return (struct form_summary){form->length, is_plain, form->may_name_frame, store.form_count++};
}

struct form_summary form_learn(const uint8_t *bytes, size_t available)
{
    if (!store.node_count || store.node_count > MOST_NODES || store.form_count > MOST_FORMS) {
        ZydisDecoderInit(&store.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
        store.node_count = store.form_count = 0;
        add_node();
    }
    ZydisDecodedInstruction raw;
    bool is_opaque =
        ZYAN_FAILED(ZydisDecoderDecodeInstruction(&store.decoder, NULL, bytes, available, &raw));
    if (is_opaque && !opaque_decode(&store.decoder, bytes, available, &raw))
        return (struct form_summary){0};
    struct form form = describe(&raw, is_opaque);
    memcpy(form.example, bytes, form.length);
    uint32_t node = 0, last = bytes_in_common(&form, &raw) - 1;
    for (uint32_t i = 0; i < last; node = form_tree.nodes[node][bytes[i++]].number) {
        if (form_tree.nodes[node][bytes[i]].length)
            return add_form(&form);
        uint32_t next = form_tree.nodes[node][bytes[i]].number ?: add_node();
        form_tree.nodes[node][bytes[i]].number = next;
    }
    struct form_summary *leaf = &form_tree.nodes[node][bytes[last]];
    return leaf->length ? *leaf : (*leaf = add_form(&form));
}

const ZydisDecodedOperand *form_operands(struct form *form)
{
    if (form->operands)
        return form->operands;
    uint8_t bytes[sizeof form->example];
    memcpy(bytes, form->example, sizeof bytes);
    if (form->displacement.size) {
        memset(bytes + form->displacement.offset, 0, form->displacement.size);
        bytes[form->displacement.offset] = 1;
    }
    ZydisDecodedInstruction raw;
    ZydisDecoderContext context;
    ZydisDecodedOperand *operands =
        allocate_zeroed((form->operand_count < 2 ? 2 : form->operand_count) * sizeof *operands);
    if (!form->is_opaque && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&store.decoder, &context,
                                                                       bytes, sizeof bytes, &raw)))
        ZydisDecoderDecodeOperands(&store.decoder, &context, &raw, operands, form->operand_count);
    return form->operands = operands;
}

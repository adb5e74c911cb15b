#include "tools/lib/analysis/x86_64/opaque.h"

#include <string.h>

enum {
    PREFIX_REX = 0x40,
    PREFIX_EVEX = 0x62,
    PREFIX_VEX = 0xc4,
    PREFIX_REX2 = 0xd5,
    REX2_IS_ESCAPED = 0x80,
    OP_ESCAPE = 0x0f,
    OP_JUMP_ABSOLUTE = 0xa1,
};

static bool is_among(uint8_t byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* REX2 stands for a REX prefix and perhaps an escape, and adds a bit to each register's number. */
static bool decode_rex2(const ZydisDecoder *decoder, uint8_t *bytes, size_t at,
                        ZydisDecodedInstruction *raw)
{
    uint8_t payload = bytes[at + 1], opcode = bytes[at + 2], row = opcode | 0x0f;
    bool is_escaped = payload & REX2_IS_ESCAPED;
    bool is_jump = !is_escaped && opcode == OP_JUMP_ABSOLUTE;
    if (is_escaped ? is_among(row, "\x3f\x8f")
                   : (is_among(row, "\x4f\x7f\xaf\xef") && !is_jump) ||
                         is_among(opcode, "\x0f\x26\x2e\x36\x3e\x62\x64\x65\x66\x67\xf0\xf2\xf3"))
        return false;
    /* Of two REX prefixes the first is ignored, so every offset stays. */
    bytes[at] = PREFIX_REX | (payload & 0x0f);
    bytes[at + 1] = is_escaped ? OP_ESCAPE : bytes[at];
    ZydisDecodedInstruction older;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(decoder, NULL, bytes,
                                                  ZYDIS_MAX_INSTRUCTION_LENGTH, &older)))
        return false;
    raw->length = older.length;
    raw->attributes = older.attributes & ZYDIS_ATTRIB_HAS_MODRM;
    raw->raw = older.raw;
    if (older.mnemonic == ZYDIS_MNEMONIC_CALL || older.mnemonic == ZYDIS_MNEMONIC_JMP ||
        older.mnemonic == ZYDIS_MNEMONIC_RET || older.mnemonic == ZYDIS_MNEMONIC_LEA)
        raw->mnemonic = older.mnemonic;
    if (is_jump)
        raw->mnemonic = ZYDIS_MNEMONIC_JMP;
    return true;
}

/* -1 for a map that is not known. `fields` is the byte with W and pp. */
static int immediate_bytes(unsigned map, uint8_t fields, uint8_t opcode, unsigned operation)
{
    int full = (fields & 0x83) == 1 ? 2 : 4;
    switch (map) {
    case 1:
        return is_among(opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6");
    case 2:
    case 5:
    case 6:
        return 0;
    case 3:
        return 1;
    case 4: /* The integer instructions that APX promotes. */
        if (opcode == 0x69 || opcode == 0x81 || (opcode == 0xf7 && operation < 2))
            return full;
        return is_among(opcode, "\x24\x2c\x6b\x80\x83\xc0\xc1") ||
               (opcode == 0xf6 && operation < 2);
    default:
        return -1;
    }
}

static bool decode_vector_form(const uint8_t *bytes, size_t at, ZydisDecodedInstruction *raw)
{
    bool is_evex = bytes[at] == PREFIX_EVEX;
    unsigned map = bytes[at + 1] & (is_evex ? 0x07 : 0x1f);
    uint8_t fields = bytes[at + 2];
    at += is_evex ? 4 : 3;
    uint8_t opcode = bytes[at++], modrm = bytes[at++];
    unsigned mod = modrm >> 6, base = modrm & 7;
    int immediate = immediate_bytes(map, fields, opcode, modrm >> 3 & 7);
    if (immediate < 0 || (map > 3 && !is_evex))
        return false;
    raw->attributes = ZYDIS_ATTRIB_HAS_MODRM;
    raw->raw.modrm.mod = (uint8_t)mod;
    raw->raw.modrm.rm = (uint8_t)base;
    if (mod != 3 && base == 4)
        base = bytes[at++] & 7;
    if (mod == 2 || (mod == 0 && base == 5)) {
        int32_t displacement;
        memcpy(&displacement, bytes + at, sizeof displacement);
        raw->raw.disp.value = displacement;
        raw->raw.disp.offset = (uint8_t)at;
        raw->raw.disp.size = 32;
        at += sizeof displacement;
    }
    raw->length = (uint8_t)(at + (mod == 1) + (size_t)immediate);
    return true;
}

bool opaque_decode(const ZydisDecoder *decoder, const uint8_t *bytes, size_t available,
                   ZydisDecodedInstruction *raw)
{
    uint8_t copy[2 * ZYDIS_MAX_INSTRUCTION_LENGTH] = {0};
    available = available < ZYDIS_MAX_INSTRUCTION_LENGTH ? available : ZYDIS_MAX_INSTRUCTION_LENGTH;
    memcpy(copy, bytes, available);
    size_t at = 0;
    while (is_among(copy[at], "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"))
        at++;
    *raw = (ZydisDecodedInstruction){0};
    bool is_read = copy[at] == PREFIX_REX2 ? decode_rex2(decoder, copy, at, raw)
                                           : (copy[at] == PREFIX_EVEX || copy[at] == PREFIX_VEX) &&
                                                 decode_vector_form(copy, at, raw);
    return is_read && raw->length <= available;
}

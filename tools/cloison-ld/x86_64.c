#include "tools/cloison-ld/x86_64.h"

#include <Zydis/Zydis.h>

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    ESCAPE = 0x0f,
    JUMP_IF = 0x80, /* After ESCAPE; the low four bits are the condition. */
    INDIRECT = 0xff,
    INDIRECT_CALL = 0x15,
    INDIRECT_JUMP = 0x25,
};

bool x86_is_branch(const Elf_Data *code, uint64_t offset, const Elf64_Rela *relocation)
{
    if (!code->d_buf || offset == 0 || offset > code->d_size)
        return false;
    const uint8_t *operand = (const uint8_t *)code->d_buf + offset;
    uint8_t last = operand[-1], before = offset > 1 ? operand[-2] : 0;
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_X86_64_PLT32:
    case R_X86_64_PC32:
        return last == CALL || last == JUMP || (before == ESCAPE && (last & 0xf0) == JUMP_IF);
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
        /* lld may have made it direct, which moves a jump's opcode back by a byte. */
        return before == INDIRECT ? last == INDIRECT_CALL || last == INDIRECT_JUMP
                                  : last == CALL || before == JUMP;
    case R_X86_64_PLTOFF64:
        return true;
    default:
        return false;
    }
}

bool x86_is_pc_relative(const Elf64_Rela *relocation)
{
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    return type == R_X86_64_PC32 || type == R_X86_64_PLT32;
}

int64_t x86_branch_offset(const Elf64_Rela *relocation)
{
    return x86_is_pc_relative(relocation) ? relocation->r_addend + X86_OPERAND_BYTES : 0;
}

bool x86_is_reference(const Elf64_Rela *relocation)
{
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    return type != R_X86_64_NONE && type != R_X86_64_SIZE32 && type != R_X86_64_SIZE64;
}

bool x86_is_copy(const Elf64_Rela *relocation)
{
    return ELF64_R_TYPE(relocation->r_info) == R_X86_64_COPY;
}

uint64_t x86_bytes_to_end(const Elf_Data *code, uint64_t start, uint64_t offset)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    while (start <= offset && start < code->d_size &&
           ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, (char *)code->d_buf + start,
                                                      code->d_size - start, &instruction)))
        start += instruction.length;
    return start >= offset + X86_OPERAND_BYTES ? start - offset : X86_OPERAND_BYTES;
}

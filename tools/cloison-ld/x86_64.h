/*
 * What a relocation means to the instruction that holds it. A PC-relative operand counts from the
 * instruction's end, so its addend falls short by the bytes from the operand to there.
 */
#ifndef CLOISON_LD_X86_64_H
#define CLOISON_LD_X86_64_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

#define X86_OPERAND_BYTES 4

/* Whether the relocation, at `offset` in `code`, is the operand of a call or a jump. */
bool x86_is_branch(const Elf_Data *code, uint64_t offset, const Elf64_Rela *relocation);
/* How far past its symbol a branch lands. */
int64_t x86_branch_offset(const Elf64_Rela *relocation);
bool x86_is_pc_relative(const Elf64_Rela *relocation);
/* False for those that only ask for a size, or for nothing. */
bool x86_is_reference(const Elf64_Rela *relocation);
bool x86_is_copy(const Elf64_Rela *relocation);
/* The bytes from the operand at `offset` to its instruction's end, decoding from `start`. */
uint64_t x86_bytes_to_end(const Elf_Data *code, uint64_t start, uint64_t offset);

#endif

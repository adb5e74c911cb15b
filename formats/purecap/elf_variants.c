/*
 * One flag in the header stands for several pure-capability ABIs, which notes and further flags
 * tell apart. A file of another would be linked without complaint, and then fault.
 */
#include <string.h>

#include "base/numbers.h"
#include "formats/purecap/elf_file.h"

#define NOTE_OWNER "CHERI"

static const struct abi_note common_notes[] = {
    {NT_CHERI_GLOBALS_ABI, CHERI_GLOBALS_ABI_PCREL, NULL},
    {NT_CHERI_GLOBALS_ABI, CHERI_GLOBALS_ABI_PLT_FPTR,
     "it uses the PLT ABI (CHERI_GLOBALS_ABI_PLT_FPTR), and only the PC-relative one is supported"},
    {NT_CHERI_GLOBALS_ABI, CHERI_GLOBALS_ABI_FDESC,
     "it uses the function-descriptor ABI (CHERI_GLOBALS_ABI_FDESC), and only the PC-relative one "
     "is supported"},
    /* Files that have no thread-local variable say one of these too, so the segments decide. */
    {NT_CHERI_TLS_ABI, CHERI_TLS_ABI_TRAD, NULL},
    {NT_CHERI_TLS_ABI, CHERI_TLS_ABI_TGOT, NULL},
};

static const struct abi_note *find(const struct abi_note *notes, size_t count, uint32_t type,
                                   uint32_t value)
{
    for (size_t i = 0; i < count; i++)
        if (notes[i].type == type && notes[i].value == value)
            return &notes[i];
    return NULL;
}

static const char *judge_note(const struct elf_abi *abi, uint32_t type, uint32_t value)
{
    const struct abi_note *known = find(common_notes, COUNT_OF(common_notes), type, value);
    if (!known)
        known = find(abi->notes, abi->note_count, type, value);
    if (known)
        return known->refusal;
    return type == NT_CHERI_GLOBALS_ABI ? "its NT_CHERI_GLOBALS_ABI note names an unknown ABI"
           : type == NT_CHERI_TLS_ABI   ? "its NT_CHERI_TLS_ABI note names an unknown ABI"
                                        : "a CHERI note in it names an unknown ABI";
}

static const char *judge_notes(const struct elf_file *file, const Elf64_Phdr *segment)
{
    const unsigned char *notes = elf_at_offset(file, segment->p_offset, segment->p_filesz, 4);
    uint64_t alignment = segment->p_align == 8 ? 8 : 4;
    for (uint64_t at = 0; at < segment->p_filesz;) {
        if (!notes || !lies_within(at, sizeof(Elf64_Nhdr), segment->p_filesz))
            return "its notes are damaged";
        const Elf64_Nhdr *note = (const void *)(notes + at);
        uint64_t value_at = align_up(at + sizeof *note + note->n_namesz, alignment);
        if (!lies_within(value_at, note->n_descsz, segment->p_filesz))
            return "its notes are damaged";
        at = align_up(value_at + note->n_descsz, alignment);
        if (note->n_namesz != sizeof NOTE_OWNER ||
            memcmp(note + 1, NOTE_OWNER, sizeof NOTE_OWNER) != 0)
            continue;
        if (note->n_descsz != sizeof(uint32_t))
            return "its notes are damaged";
        const char *refusal =
            judge_note(file->abi, note->n_type, *(const uint32_t *)(notes + value_at));
        if (refusal)
            return refusal;
    }
    return NULL;
}

const char *elf_judge_variant(struct elf_file *file)
{
    const char *refusal = file->abi->judge ? file->abi->judge(file) : NULL;
    for (size_t i = 0; !refusal && i < file->segment_count; i++)
        if (file->segments[i].p_type == PT_NOTE)
            refusal = judge_notes(file, &file->segments[i]);
    return refusal;
}

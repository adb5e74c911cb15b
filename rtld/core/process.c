#include "rtld/core/process.h"

struct session *session;
static const char *program_name;
static const Elf64_Ehdr *vdso;

bool process_is_in_vdso(uintptr_t address)
{
    const Elf64_Phdr *first = vdso ? (const void *)((const char *)vdso + vdso->e_phoff) : NULL;
    return first && address - (uintptr_t)vdso < first->p_memsz;
}

void process_start(const Elf64_auxv_t *auxiliary)
{
    program_name = session->start.program;
    for (; auxiliary->a_type != AT_NULL; auxiliary++)
        if (auxiliary->a_type == AT_SYSINFO_EHDR)
            vdso = (const Elf64_Ehdr *)auxiliary->a_un.a_val;
        else if (auxiliary->a_type == AT_EXECFN && session->start.loader_is_program)
            program_name = (const char *)auxiliary->a_un.a_val;
    /* A descriptor's number is no name. */
    static char resolved[PATH_MAX];
    if (is_through_proc(program_name) && !session->start.loader_is_program &&
        sys(readlinkat, AT_FDCWD, OWN_FILE, resolved, sizeof resolved - 1) > 0)
        program_name = resolved;
}

const char *process_program_name(void)
{
    return program_name;
}

const char *process_program_file(void)
{
    struct stat status;
    return session->start.loader_is_program || sys_stat(OWN_FILE, &status) ? program_name
                                                                           : OWN_FILE;
}

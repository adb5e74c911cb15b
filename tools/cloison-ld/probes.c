/*
 * A build system links small test programs with the project's flags, to learn what the system has.
 * A policy is not written for those, and must not change the answers.
 */
#include <stdlib.h>
#include <unistd.h>

#include "policy/files/memory.h"
#include "tools/cloison-ld/link.h"

bool probe_is_certain(const char *output)
{
    const char *name = text_file_name(output);
    char *given = policy_format("%.*s.", (int)(name - output), output);
    char *resolved = realpath(given, NULL), *folder = policy_format("%s/", resolved ?: "");
    bool is_probe =
        NAME_MATCHES(folder, "*/meson-private/*", "*/CMakeFiles/CMakeScratch/*",
                     "*/CMakeFiles/CMakeTmp/*", "*/CMakeFiles/*/CompilerId*",
                     "*/CMakeFiles/_CMakeLTOTest-*", "*/CMakeFiles/FortranCInterface/*") ||
        NAME_MATCHES(name, "cmTC_*") ||
        /* Autoconf's configure removes this header when it ends. */
        (NAME_MATCHES(name, "conftest*", "libconftest*", "a.out") &&
         access("confdefs.h", F_OK) == 0);
    free(given);
    free(resolved);
    free(folder);
    return is_probe;
}

bool probe_is_likely(const struct elf_file *input)
{
    list_each (symbol, &input->symbols)
        if (symbol->type == STT_FILE &&
            NAME_MATCHES(text_file_name(symbol->name), "conftest.*", "CMake*CompilerId.*"))
            return true;
    return false;
}

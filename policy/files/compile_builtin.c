/* A build step: prints a policy as the C source that defines policy_builtin_words. */
#include "policy/files/reader.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char *error;
    struct policy_table *table = policy_read_files((const char **)argv + 1, argc - 1, &error);
    if (!table)
        errx(EXIT_FAILURE, "%s", error);
    printf("/* Generated from %s. */\n#include \"policy/builtin.h\"\n\n", argv[1]);
    printf("const uint32_t policy_builtin_words[] = {");
    const uint32_t *words = (const uint32_t *)table;
    for (size_t i = 0; i < table->size / sizeof *words; i++)
        printf("%s0x%08x,", i % 8 ? " " : "\n    ", words[i]);
    printf("\n};\n");
    free(table);
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

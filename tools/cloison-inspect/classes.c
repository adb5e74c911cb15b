/* `cloison check --classes`. */
#include <stdio.h>
#include <string.h>

#include "base/syscalls.h"
#include "policy/files/functions.h"
#include "tools/cloison-inspect/model.h"

static void write_class(const char *class_name, bool is_harmless)
{
    printf("%s%s\n  functions:", class_name, is_harmless ? " (harmless)" : "");
    list_each (entry, function_entries()) {
        if (strcmp(entry->class_name, class_name) != 0)
            continue;
        list_each (name, &entry->names)
            if (strcmp(*name, "*") == 0)
                printf(" (all of %s)", entry->libraries.items[0]);
            else
                printf(" %s", *name);
    }
    printf("\n  system calls:");
    for (size_t number = 0; number < known_syscall_count; number++)
        if (known_syscall(number) && strcmp(known_syscalls[number].class_name, class_name) == 0)
            printf(" %s", known_syscalls[number].name);
    printf("\n");
}

void write_classes(void)
{
    for (size_t i = 0; policy_class_names[i]; i++)
        write_class(policy_class_names[i], i < HARMLESS_CLASS_COUNT);
}

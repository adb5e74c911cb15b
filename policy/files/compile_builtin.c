/* A build step: prints a policy as the C source that defines policy_builtin_words. */
#include "policy/files/functions.h"
#include "policy/files/reader.h"

#include <cjson/cJSON.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cJSON *array_of(const word_list *words)
{
    return cJSON_CreateStringArray(words->items, (int)words->count);
}

/* The members of each class, in the form that policy_class_of looks for. */
static char *class_rules(void)
{
    cJSON *policy = cJSON_CreateObject(), *rules = cJSON_AddArrayToObject(policy, "trusted");
    list_each (entry, function_entries()) {
        cJSON *rule = cJSON_CreateObject();
        cJSON_AddStringToObject(rule, "subject", POLICY_CLASSES);
        cJSON_AddStringToObject(rule, "comment", entry->class_name);
        cJSON_AddItemToObject(rule, "libraries", array_of(&entry->libraries));
        cJSON_AddItemToObject(rule, "symbols", array_of(&entry->names));
        cJSON_AddItemToArray(rules, rule);
    }
    char *text = policy_checked(cJSON_Print(policy));
    cJSON_Delete(policy);
    return text;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(EXIT_FAILURE, "usage: compile-builtin-policy FILE");
    char *error, *classes = class_rules();
    struct policy_source sources[] = {{argv[1], NULL, 0},
                                      {"functions.txt", classes, strlen(classes)}};
    struct policy_table *table = policy_read(sources, 2, &error);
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

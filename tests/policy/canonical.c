/* Prints the merged policy of some files, or the reader's complaint. */
#include "policy/files/reader.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char *error;
    struct policy_table *table = policy_read_files((const char **)argv + 1, argc - 1, &error);
    char *text = table ? policy_to_json(table) : error;
    int status = table ? EXIT_SUCCESS : EXIT_FAILURE;
    fprintf(table ? stdout : stderr, "%s\n", text);
    free(text);
    free(table);
    return status;
}

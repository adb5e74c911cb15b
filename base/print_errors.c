/* Run by the build: prints the C library's words for each error, for code that cannot ask it. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"

int main(void)
{
    puts("#include \"base/text.h\"\nconst char error_texts[ERROR_COUNT][64] = {");
    for (int error = 0; error < ERROR_COUNT; error++)
        printf("\"%.63s\",\n", strerror(error));
    return puts("};") < 0 || fflush(stdout) != 0;
}

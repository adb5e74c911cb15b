// ./main COUNT: libone formats and scans so many times.
#include "tests/support/harness.h"

long one_repeat(long count);

#if IN_ONE
long one_repeat(long count)
{
    static char format[] = "%ld lines in %-4s", input[] = "1 2\n";
    static int second;
    FILE *stream = fmemopen(input, sizeof input, "r"), *out = fopen("/dev/null", "w");
    long sum = 0;
    for (long i = 0; i < count; i++) {
        char text[64], name[8];
        int first;
        sum += snprintf(text, sizeof text, format, i, "all") + fprintf(out, format, i, "all");
        sum += sscanf(text, "%d %*s in %7s", &first, name) + first; // NOLINT(cert-err34-c)
        rewind(stream);
        sum += fscanf(stream, "%d %d", &first, &second) + second; // NOLINT(cert-err34-c)
    }
    return sum;
}
#endif

#if IN_MAIN
int main(UNUSED int count, char **words)
{
    printf("%ld\n", one_repeat(strtol(words[1], NULL, 10)));
}
#endif

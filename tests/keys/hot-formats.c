// ./main COUNT: libone formats and scans so many times.
#include "tests/support/harness.h"

long one_repeat(long count);

#if IN_ONE && IS_CAGED
/* Before glibc 2.37, snprintf calls this by way of its gate. */
size_t _IO_default_xsputn(FILE *, const void *, size_t); // NOLINT(bugprone-reserved-identifier)

long one_repeat(long count)
{
    char text[64];
    long sum = 0;
    for (long i = 0; i < labs(count); i++)
        sum += snprintf(text, sizeof text, "%ld lines", i) + two_add(i, 1);
    return count < 0 ? (long)_IO_default_xsputn(NULL, NULL, 0) + 1 : sum;
}
#elif IN_ONE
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

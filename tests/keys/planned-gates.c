/* Prints two names of libraries whose planned tags agree only in the half that keyed gates test. */
#include <stdio.h>
#include <string.h>

#include "formats/plan.h"

int main(void)
{
    static int firsts[1 << 16];
    char name[32], other[32];
    for (int number = 1;; number++) {
        snprintf(name, sizeof name, "lib%d.so", number);
        int *first = &firsts[plan_tag(name, "") >> 16];
        snprintf(other, sizeof other, "lib%d.so", *first);
        if (*first && plan_tag(name, "") != plan_tag(other, ""))
            return printf("%s %s\n", name, other) < 0;
        *first = number;
    }
}

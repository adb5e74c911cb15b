#include "tests/support/harness.h"

#include <cloison.h>

void *one_open(void *handle);

#if IN_ONE
void *one_open(void *handle)
{
    void *volatile pointer = cloison_unseal(handle);
    return pointer;
}
#endif

#if IN_MAIN
int main(UNUSED int argc, char **argv)
{
    long *secret = cloison_shared_alloc(sizeof *secret, "libone.so");
    void *handle = cloison_seal(secret);
    CHECK(*secret == 0 && cloison_unseal(handle) == secret && cloison_seal(secret) == handle);
    CHECK(cloison_seal(NULL) == NULL && cloison_unseal(NULL) == NULL);
    if (strcmp(argv[1], "other") == 0)
        CHECK(one_open(handle) == secret);
    if (strcmp(argv[1], "forged") == 0)
        CHECK(cloison_unseal(secret) == secret);
    if (strcmp(argv[1], "follow") == 0)
        CHECK(*(volatile long *)handle == 0);
    free(secret);
}
#endif

// usage: stats LIVE CHURNED. Keeps so many blocks of 1000 bytes, and then frees so many at once.
#include "tests/heap/churn.h"

int main(UNUSED int count, char **arguments)
{
    for (long live = strtol(arguments[1], NULL, 10); live; live--)
        CHECK(malloc(1000));
    for (long churned = strtol(arguments[2], NULL, 10); churned; churned--)
        free(malloc(1000));
}

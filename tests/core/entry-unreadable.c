#include "tests/support/harness.h"

#if IN_MAIN
// The gate's test of the running compartment comes before the moved instructions.
#define TEST_BYTES 14

struct sample {
    const uint8_t *function;
    long size, distance;
    uint8_t bytes[40];
};

static int32_t distance_at(const uint8_t *place)
{
    int32_t distance;
    memcpy(&distance, place, sizeof distance);
    return distance;
}

static void check_moved(const struct sample *sample)
{
    const uint8_t *function = sample->function;
    CHECK(*function == 0xe9);
    const uint8_t *moved = function + 5 + distance_at(function + 1) + TEST_BYTES;
    uint8_t wanted[sizeof sample->bytes];
    memcpy(wanted, sample->bytes, sizeof wanted);
    if (sample->distance)
        memcpy(wanted + sample->distance, &(int32_t){(int32_t)(function - moved)}, sizeof(int32_t));
    CHECK(memcmp(moved, wanted, sample->size) == 0);
    // It goes on after the instruction, or after the nine-byte nop if that had to move too.
    long size = sample->size < 5 ? sample->size + 9 : sample->size;
    CHECK(moved[size] == 0xe9 &&
          moved + size + 5 + distance_at(moved + size + 1) == function + size);
}

int main(void)
{
    CHECK(one_add(1, 2) == 3);
    for (const struct sample *sample = look_up(RTLD_DEFAULT, "one_samples");
         under_cloison() && sample->function; sample++)
        check_moved(sample);
    const uint8_t *misleading = look_up(RTLD_DEFAULT, "one_misleading");
    CHECK(memcmp(misleading + 2, "\x66\x0f\x1f\x84\0\0\1\0\0\x27\x0f\x05\x90\x90\x90", 15) == 0);
#if defined(UNKNOWN) || defined(GO)
    CHECK(memcmp((char *)look_up(RTLD_DEFAULT, "one_unknown") + 1, "\1\2\3\4\5", 5) == 0);
#endif
}
#endif

/*
 * Colored capabilities. Each allocation's capability carries a color that no other has, and the
 * processor checks that color's bit in the provenance-validity table at every load and store.
 */
#ifndef PURECAP_COLORS_H
#define PURECAP_COLORS_H

#include <stdbool.h>
#include <stdint.h>

#define NO_COLOR UINT32_MAX

/* The compartments that allocated and freed the block that last had a color. */
struct color_history {
    uint16_t owner, freer;
};

/* Uses `count` colors, or all if that is 0. Returns the threshold, from which types are seals. */
uint64_t colors_start(uint64_t count);
bool colors_are_on(void);

/* An object type may be either, or neither. */
bool color_is_valid(uint64_t type);
bool color_is_retracted(uint64_t type);

/* NO_COLOR if each is in use, or retracted. */
uint32_t color_take(void);
void color_retract(uint32_t color, struct color_history history);
/* NULL unless `type` is a color that a freed block has had. */
const struct color_history *color_history(uint64_t type);

/* Makes the retracted colors usable again. No capability may still have one. */
void colors_reclaim(void);

#endif

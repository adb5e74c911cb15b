/* Which registers a crossing lets pass. The analysis has read the convention off the code. */
#ifndef TRAMPOLINES_CONVENTION_H
#define TRAMPOLINES_CONVENTION_H

#include "rtld/core/party.h"
#include "rtld/core/thread.h"

struct passage {
    uint32_t flags; /* enum frame_flag */
    uint32_t cleared;
};

/* What the sets of crossings that are not isolated are limited to. */
extern uint32_t convention_clearable;
/* By a return address's low bits: the call may be in PLAN_RELIANCES, and takes the general path. */
extern bool convention_reliances[UINT16_MAX + 1];

/* Before any of the object's code runs. */
void convention_take_object(const struct object *object);

/* An isolated crossing has a confined or private side. One that would lose a value is refused. */
struct passage convention_choose(struct context *context, const struct call *call, bool is_tail,
                                 bool is_isolated);

#endif

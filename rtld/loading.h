/* Takes objects in as the loader maps them, and lets them go. */
#ifndef RTLD_LOADING_H
#define RTLD_LOADING_H

#include "rtld/core/object.h"

/* Lays its plan over a newly mapped object. NULL for one that the kernel provides. */
struct object *object_open(const struct link_map *map, Lmid_t namespace);
/* The loader reports a closing before it unmaps, and at exit too, so this looks. */
void objects_release_closed(void);
/* Drops a bound object's tables from memory. The few that are read again come from the cache. */
void object_shed_tables(const struct object *object);

#endif

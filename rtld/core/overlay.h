/* Maps a plan's code: the gates beside the object, and the redirected pages over it. */
#ifndef CORE_OVERLAY_H
#define CORE_OVERLAY_H

#include "rtld/core/object.h"
#include "rtld/core/plan_file.h"

/* Sets object->links and object->gates. The object's own code is not yet touched. */
void overlay_map_gates(struct object *object, const struct plan_file *file);

/* Once the links name the compartments: redirects the object's code to its gates. */
void overlay_redirect(struct object *object, const struct plan_file *file);

/* Points the gates at the quick path or the general one, as the policies now require. */
void overlay_choose_path(struct object *object);

/*
 * While overlay_open_code has opened its gates: has its known function cross as usual, and then run
 * `replacement`. One that `is_light` need not cross. Returns false if the object has no such
 * function.
 */
bool overlay_replace(const struct object *object, enum known_function known, uintptr_t replacement,
                     bool is_light);

/* Before the object has run: spares a process without keys the hooks that only they need. */
void overlay_skip_hooks_for_keys(const struct object *object);

/* Before the object has run: between these two, its pages or its gates' may be written. */
void overlay_open_code(const struct object *object, uintptr_t start, size_t size);
void overlay_close_code(const struct object *object, uintptr_t start, size_t size, int protection);

void overlay_unmap_gates(struct object *object);

#endif

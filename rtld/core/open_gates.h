/*
 * The C and C++ runtimes run in their caller. Their gates are open: they let through, with no
 * crossing, any compartment whose tag says that its calls need no check. A checked one goes to a
 * trampoline, which judges the call, and crosses unless the function is light.
 *
 * A protected heap and protection keys must know for whom the C runtime allocates, so with them
 * only the gates of light functions are open. A heap alone leaves libc's other stateless functions
 * open, and keys leave most of libc's open to a compartment that has all rights. The C++ runtime's
 * passing functions (policy/functions.txt) stay open too, and the heap steps out of their frames to
 * find a block's site.
 *
 * A checked compartment's tag says which harmless classes it is granted whole, and the gates of
 * their light functions are open to it.
 */
#ifndef CORE_OPEN_GATES_H
#define CORE_OPEN_GATES_H

#include "rtld/core/object.h"

/* The C++ runtime whose passing functions may be running in their callers, or NULL. */
extern const struct object *open_gates_passing;

/* Gives a tag its TAG_GRANT_BITS, as one of the compartment's objects is loaded. */
void open_gates_note_grants(struct compartment *compartment, const struct object *object,
                            bool is_new);

/* Whether a compartment's functions may run in their callers. */
bool open_gates_suit(const struct compartment *compartment);

/* As an object is loaded. Returns whether its gates may be as open as its plan has them. */
bool open_gates_take(struct object *object);
/* Gives each gate the test that it should have. `gates` are the object's, or a copy of them. */
void open_gates_write_tests(const struct object *object, uint8_t *gates);
/* Before the gates are unmapped. */
void open_gates_forget(struct object *object);

/* Closes those that no longer suit, now that another object has been loaded. */
void open_gates_review(void);
/* Closes them all, for good. */
void open_gates_give_up(void);

#endif

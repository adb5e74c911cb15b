/* A `confined` or `private` declaration that matches nothing must not pass in silence. */
#ifndef LIBC_HOOKS_UNMATCHED_H
#define LIBC_HOOKS_UNMATCHED_H

/* Each time objects have been loaded, before their constructors run. Refuses a near miss. */
void unmatched_check(void);

/* As the first process ends: names those that matched nothing in it or in its children. */
void unmatched_report(void);

#endif

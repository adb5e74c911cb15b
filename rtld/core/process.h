/* What stays the same for as long as the program runs. */
#ifndef CORE_PROCESS_H
#define CORE_PROCESS_H

#include "formats/session.h"
#include "machine.h"

struct range {
    uintptr_t low, high;
};

#define OWN_FILE "/proc/self/exe"
#define EXPORTED __attribute__((visibility("default")))

extern struct session *session;

/* The linker's names for the runtime's first byte, the end of its code, and the end of its data. */
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));
extern const char etext[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));

/* Such a path may mean something else after exec. */
static inline bool is_through_proc(const char *path)
{
    return text_after(path, "/proc/self/") || text_after(path, "/proc/thread-self/");
}

/* Once there is a session. */
void process_start(const Elf64_auxv_t *auxiliary);

/* The path that the program's file was found by, and one that is sure to open it. */
const char *process_program_name(void);
const char *process_program_file(void);

/* Whether an address lies in the runtime's own code. */
static inline bool runtime_holds(uintptr_t address)
{
    return address >= (uintptr_t)&__ehdr_start && address < (uintptr_t)etext;
}

/* Whether it lies in the code that the kernel maps into each process. */
bool process_is_in_vdso(uintptr_t address);

#endif

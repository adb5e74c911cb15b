/* The runtime's start. */
#include "rtld/start.h"

#include <string.h>

#include "launch/launch.h"
#include "launch/log_file.h"
#include "launch/mailbox.h"
#include "libc-hooks/hooks.h"
#include "libc-hooks/path_rules.h"
#include "libc-hooks/signals.h"
#include "policy/builtin.h"
#include "policy/shares.h"
#include "rtld/core/auditor.h"
#include "rtld/core/memory.h"
#include "rtld/core/shortage.h"
#include "rtld/core/shortcuts.h"
#include "rtld/core/stats.h"
#include "rtld/core/trace.h"
#include "rtld/heap/heap.h"
#include "rtld/keys/copies.h"
#include "rtld/keys/keys.h"
#include "rtld/keys/objects.h"

#define FEW_COMPARTMENTS 8

static struct {
    bool is_finished;
    char **arguments, **environment;
    char *added_text, *added_text_end;
    uintptr_t tls_vector;
    uint64_t static_tls_size;
    void *(*program_calloc)(size_t count, size_t each);
} start;

/* Returns the auxiliary vector, which follows the environment. */
static const Elf64_auxv_t *take_variables(char **environment)
{
    size_t count = 0;
    while (environment[count])
        count++;
    char **added = environment + count - LAUNCH_VARIABLE_COUNT;
    const char *fd = count < LAUNCH_VARIABLE_COUNT
                         ? NULL
                         : text_after(added[LAUNCH_SESSION], LAUNCH_SESSION_PREFIX);
    if (!fd)
        refuse("the runtime was not started by `cloison run`");
    session = session_load((int)text_number(fd));
    if (session->audit != (auditor != NULL))
        refuse("the runtime that has loaded is not the one for this run");

    /* The loader has kept a pointer into the list of preloads, and reads it next. */
    char *end = added[LAUNCH_PRELOAD] + strlen(added[LAUNCH_PRELOAD]);
    start.added_text = added[LAUNCH_AUDIT];
    start.added_text_end = end;
    while (*end != ':')
        end--;
    *end = '\0';
    if (text_number(text_file_name(end + 1)) != text_number(fd))
        sys(close, text_number(text_file_name(end + 1)));

    /* Some programs walk on from the environment's end, and expect the auxiliary vector there. */
    _Static_assert(LAUNCH_VARIABLE_COUNT % 2 == 0, "the gap must be whole entries of the vector");
    added[0] = NULL;
    Elf64_auxv_t *auxiliary = (Elf64_auxv_t *)(added + 1);
    for (size_t i = 0; i < LAUNCH_VARIABLE_COUNT / 2; i++)
        auxiliary[i] = (Elf64_auxv_t){.a_type = AT_IGNORE};
    return auxiliary;
}

void runtime_start(char **arguments, char **environment)
{
    start.arguments = arguments;
    start.environment = environment;
    start.tls_vector = arch_tls_vector();
    const Elf64_auxv_t *auxiliary = take_variables(environment);
    /* These want to see each call through a PLT, and have the loader put off every binding. */
    for (char **variable = environment; *variable; variable++)
        if (text_after(*variable, "LD_AUDIT=") || text_after(*variable, "LD_PROFILE="))
            shortcuts_forbid();
    arch_start(auxiliary);
    process_start(auxiliary);
    log_file_set_inherited(&session->lessons, false);
    mailbox_arrive(session, process_program_name());
    keys_start();
    if (mailbox)
        memory_trust((uintptr_t)mailbox, sizeof *mailbox);
    stats_start();
    trace_start();
    compartments_start();
    keys_take_libc();
    crossing_start(hook_table);
    thread_start_first(align_down((uintptr_t)environment, STACK_ALIGNMENT));
    heap_start(environment);
    signals_start();
    keys_begin_guarding();
}

/* `purpose` ends the message if that fails. */
static _Noreturn void restart(const char *purpose)
{
    struct launch *launch = sys_allocate(launch_size(start.environment));
    if (!launch)
        refuse("cannot start again %s: %s", purpose, shortage_cause());
    const char *path = is_through_proc(session->start.program) ? OWN_FILE : session->start.program;
    launch->start.static_tls_room = session->start.static_tls_room;
    launch->start.policy_offset = session->start.policy_offset;
    launch->start.embeds_confined = session->start.embeds_confined;
    launch->start.embeds_private = session->start.embeds_private;
    long error = program_inspect(&launch->program, AT_FDCWD, path, 0);
    if (!error)
        error = launch_prepare(launch, session, start.arguments, start.environment);
    signals_before_exec(thread_self());
    if (!error)
        error = sys(execve, path, start.arguments, launch->environment);
    refuse("%s: cannot start it again %s: %s", path, purpose, text_error(error));
}

/* With an audit module, the loader lays out static TLS before it knows the libraries. */
void runtime_reserve_static_tls(uint64_t size)
{
    start.static_tls_size += size;
    if (start.is_finished || start.static_tls_size <= session->start.static_tls_room)
        return;
    if (session->start.loader_is_program)
        return; /* The loader's options are gone by now. It reports a lack of room itself. */
    session->start.static_tls_room = start.static_tls_size + LAUNCH_STATIC_TLS_ROOM;
    restart("with room for its thread-local storage");
}

void runtime_require_keys(const struct object *object)
{
    bool is_private = policy_uses(object_policy(object), POLICY_PRIVATE);
    if (is_private ? keys_guard_everyone
                   : keys_are_on || !policy_uses(object_policy(object), POLICY_CONFINED))
        return;
    if (start.is_finished || session->start.loader_is_program)
        refuse("%s: its embedded policy asks for \"%s\", which must be known from the program's "
               "start; give that policy to --policy too",
               object->facts.path, is_private ? "private" : "confined");
    session->start.embeds_confined = true;
    session->start.embeds_private |= is_private;
    restart("with protection keys");
}

/*
 * Before 2.42, glibc passes the first thread's TLS vector to realloc unless it is the one that it
 * recorded, although with an audit module its start-up allocator may have made a second.
 */
static void record_tls_vector(void)
{
    const struct object *loader = object_loader();
    if (arch_tls_vector() == start.tls_vector || !loader)
        return;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)loader->base;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(loader->base + header->e_phoff);
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        uintptr_t *words = (uintptr_t *)(loader->base + segment->p_vaddr);
        bool is_data = segment->p_type == PT_LOAD && (segment->p_flags & PF_W);
        for (size_t i = 0; is_data && i < segment->p_memsz / sizeof *words; i++)
            if (words[i] == start.tls_vector)
                words[i] = arch_tls_vector();
    }
}

/* The call must stay a tail call, so that the allocator sees the loader as its caller. */
static void *calloc_for_loader(size_t count, size_t each)
{
    return start.is_finished ? start.program_calloc(count, each) : memory_keep(count * each);
}

/*
 * With an audit module, the loader calls calloc to relocate itself. That is before the C library is
 * ready, when sbrk still fails. An allocator of the program's may need it, and glibc's would do
 * without it for good: it would then call mmap where a filter expects brk, and never shrink.
 */
uintptr_t runtime_bind_early(const struct object *definer, const char *name, uintptr_t function)
{
    if (start.is_finished || strcmp(name, "calloc") != 0 || keys_are_on ||
        (heap_is_on() && object_known(definer, KNOWN_CALLOC)))
        return function;
    start.program_calloc = (void *)function;
    return (uintptr_t)calloc_for_loader;
}

void runtime_finish_start(void)
{
    if (start.is_finished)
        return;
    start.is_finished = true;
    record_tls_vector();
    keys_take_link_maps();
    copies_take_pages();
    path_rules_start(start.arguments);
    /* Like a plan's tables, it is seldom read from now on. A short start would feel the cost. */
    uintptr_t builtin = (uintptr_t)policy_builtin(), first = align_up(builtin, PAGE_BYTES);
    if (compartment_count() > FEW_COMPARTMENTS)
        sys(madvise, first, align_down(builtin + policy_builtin()->size - first, PAGE_BYTES),
            MADV_DONTNEED);
    /* A program may read /proc/self/environ, and pass on what it finds. */
    memset(start.added_text, 0, (size_t)(start.added_text_end - start.added_text));
}

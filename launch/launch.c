#include "launch/launch.h"

#include <string.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/log_file.h"
#include "launch/mailbox.h"
#include "launch/policy_folder.h"
#include "launch/session.h"
#include "launch/tunables.h"
#include "policy/builtin.h"
#include "policy/membership.h"

#define TEXT_BYTES (PATH_MAX + 512)
/* What glibc keeps for dlopen when it is not told otherwise. */
#define DEFAULT_STATIC_TLS_ROOM 512
#define STATIC_TLS_TUNABLE "glibc.rtld.optional_static_tls="
/* The loader stops if these and the audit modules outnumber its namespaces. */
#define NAMESPACES_TUNABLE "glibc.rtld.nns="
#define NAMESPACE_COUNT 16
/* Anyone could write a thread's rseq area, and so have the kernel make others' code jump. */
#define NO_RSEQ_TUNABLE "glibc.pthread.rseq=0"

static size_t count_entries(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

/* Of several, the loader takes the last. */
static const char *last_value(char *const *environment, const char *prefix)
{
    const char *value = "";
    for (; environment && *environment; environment++)
        if (text_after(*environment, prefix))
            value = text_after(*environment, prefix);
    return value;
}

static size_t text_size(char *const *environment)
{
    return TEXT_BYTES + strlen(last_value(environment, "LD_PRELOAD="));
}

size_t launch_size(char *const *environment)
{
    size_t entries = count_entries(environment) + LAUNCH_VARIABLE_COUNT + 1;
    return sizeof(struct launch) + entries * sizeof(char *) + text_size(environment);
}

static void extend_environment(struct launch *launch, const struct session *session,
                               char *const *environment)
{
    size_t count = count_entries(environment);
    for (size_t i = 0; i < count; i++)
        launch->entries[i] = environment[i];
    char **added = launch->entries + count;
    char *text = (char *)(added + LAUNCH_VARIABLE_COUNT + 1), *end = text + text_size(environment);
#define ADD(variable, ...)                                                                         \
    (text_format(text, (size_t)(end - text), __VA_ARGS__), added[variable] = text,                 \
     text += strlen(text) + 1)
    ADD(LAUNCH_AUDIT, "LD_AUDIT=%s%s", session->home, session_runtime(session));
    /* Our setting replaces the user's, so it must include it. */
    ADD(LAUNCH_TUNABLES, TUNABLES_PREFIX STATIC_TLS_TUNABLE "%lu%s%s",
        launch->start.static_tls_room + DEFAULT_STATIC_TLS_ROOM +
            tunable_read(environment, STATIC_TLS_TUNABLE).last,
        tunable_read(environment, NAMESPACES_TUNABLE).last == NAMESPACE_COUNT
            ? ":" NAMESPACES_TUNABLE "15"
            : "",
        session_needs_keys(session, &launch->start) ? ":" NO_RSEQ_TUNABLE : "");
    ADD(LAUNCH_SESSION, LAUNCH_SESSION_PREFIX "%d", launch->saved.session);
    text_format(text, (size_t)(end - text), "LD_PRELOAD=%s:/proc/self/fd/%d",
                last_value(environment, "LD_PRELOAD="), launch->saved.tripwire);
    added[LAUNCH_PRELOAD] = text;
    added[LAUNCH_VARIABLE_COUNT] = NULL;
    launch->environment = launch->entries;
}

static bool is_own_front(const struct session *session, const char *path, char *spare_path)
{
    struct stat front = {0}, file = {0};
    text_format(spare_path, PATH_MAX, "%s" FRONT_PATH, session->home);
    return sys_stat(spare_path, &front) == 0 && sys_stat(path, &file) == 0 &&
           front.st_dev == file.st_dev && front.st_ino == file.st_ino;
}

#define STATIC "it is statically linked, so "

static long prepare_static(struct launch *launch, const struct session *session)
{
    const char *path = launch->program.path;
    struct policy_set set = {.builtin = policy_builtin(),
                             .user = session_policy_for(session, &launch->start)};
    const char *real_path = program_resolve(path, launch->spare_path);
    struct policy_object facts = {
        .is_program = true, .path = path, .real_path = *real_path ? real_path : NULL};
    struct policy_membership member =
        policy_membership(&set, &facts, (struct policy_name){NULL, policy_resolved_name(&facts)});
    bool is_front = is_own_front(session, path, launch->spare_path);
    launch->program.refusal =
        member.is_restricted                      ? STATIC "its ACL cannot be enforced"
        : member.is_filtered || member.has_paths  ? STATIC "its system calls cannot be limited"
        : member.is_confined || member.is_private ? STATIC "its memory cannot be protected"
        : session->heap != HEAP_OF_LIBC           ? STATIC "--heap cannot replace its allocator"
        : is_front && session->policy_size ? "what it runs would be free of the policy in force"
                                           : NULL;
    if (launch->program.refusal)
        return -EACCES;
    if (is_front && !*session->stats && !*session->trace.path)
        return 0;
    say("%s is statically linked: it runs as one compartment, and programs that it starts are not "
        "followed%s",
        path,
        *session->stats || *session->trace.path ? "; nothing in it is counted or traced" : "");
    return 0;
}

long launch_prepare(struct launch *launch, const struct session *session, char *const *arguments,
                    char *const *environment)
{
    struct program *program = &launch->program;
    launch->saved = (struct saved_session){-1, -1};
    launch->environment = environment;
    launch->start.mailbox_ticket = 0;
    if (!policy_folder_choose(launch, session, arguments))
        return -ELIBACC;
    if (program->is_loader)
        program_look_past_loader(program, arguments, launch->spare_path);
    if (program->is_static)
        return prepare_static(launch, session);
    if (program->gains_privilege) {
        program->refusal = "it would run set-uid, set-gid or with file capabilities, and the "
                           "system's loader would then leave the runtime out";
        return -EPERM;
    }
    if (tunable_read(environment, "glibc.rtld.enable_secure=").largest) {
        program->refusal = "GLIBC_TUNABLES sets glibc.rtld.enable_secure, with which the system's "
                           "loader leaves the runtime out";
        return -EPERM;
    }
    text_format(launch->spare_path, PATH_MAX, "%s%s", session->home, session_runtime(session));
    int runtime = sys_open(launch->spare_path, O_RDONLY);
    if (runtime < 0) {
        say("%s: %s", launch->spare_path, text_error(runtime));
        program->refusal = "the runtime cannot be loaded";
        return -ELIBACC;
    }
    sys(close, runtime);

    text_format(launch->start.program, PATH_MAX, "%s", program->path);
    launch->start.loader_is_program = program->is_loader;
    if (launch->start.static_tls_room < LAUNCH_STATIC_TLS_ROOM)
        launch->start.static_tls_room = LAUNCH_STATIC_TLS_ROOM;
    launch->start.mailbox_ticket = mailbox_depart();
    long error = session_save(&launch->saved, session, &launch->start, launch->spare_path);
    if (error) {
        launch_cancel(launch, session);
        say("cannot pass the options on to the runtime: %s", text_error(error));
        program->refusal = "the runtime cannot be loaded";
        return -ELIBACC;
    }
    log_file_set_inherited(&session->trace, true);
    log_file_set_inherited(&session->lessons, true);
    extend_environment(launch, session, environment);
    return 0;
}

void launch_cancel(struct launch *launch, const struct session *session)
{
    log_file_set_inherited(&session->trace, false);
    log_file_set_inherited(&session->lessons, false);
    mailbox_cancel(launch->start.mailbox_ticket);
    if (launch->saved.session >= 0)
        sys(close, launch->saved.session);
    if (launch->saved.tripwire >= 0 && launch->saved.tripwire != launch->saved.session)
        sys(close, launch->saved.tripwire);
}

/*
 * A library's imports are known without running it. The harmless ones are granted by class, with
 * the system calls and the files that the C library may need for them in any environment.
 */
#include <fnmatch.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/numbers.h"
#include "policy/builtin.h"
#include "policy/decide.h"
#include "policy/files/functions.h"
#include "policy/shares.h"
#include "tools/cloison-helper/derive/run.h"

#define MOST_NAMES 16
#define READING "openat read close fstat newfstatat lseek"

#define LOCALES "/etc/locale.alias /usr/lib/locale/* /usr/lib*/gconv/* /usr/share/locale*"
#define MOST_TAIL_CALLS 3
#define OPENERS "@(?(__)open?(at)?(64)?(_2)|fopen?(64))"
#define EXITS "exit|_[eE]xit|?(v)err?(x)|error?(_at_line)"

/*
 * These are in no harmless class, but can do little more than those that are: `abort` ends the
 * process too, `gettext` loads the same converters, and the locale's data is common state.
 */
#define MINOR_FUNCTIONS                                                                            \
    "@(*longjmp?(_chk)|sigaction|?(__sysv_)signal|get?(e)[ug]id|__str?(n)dup|"                     \
    "@(gai_|h)strerror|inet_ntoa|obstack_?(v)printf|@(init|set)state_r|"                           \
    "@(new|use|dup|free|set)locale|?(bind)textdomain|bind_textdomain_codeset|" EXITS ")"
/* Only `paths` keep it to the system's converters. */
#define MINOR_WITH_PATHS "iconv_open"

/* A run that shows one of these has shown what the others in its row can do. */
static const char *const equal_functions[] = {
    OPENERS,
    "@(?(l)stat?(64)|fstatat?(64)|statx|access|faccessat)",
};

/* For the functions and classes that match: system calls, and paths to read. */
static const struct need {
    const char *glob, *syscalls, *paths;
} needs[] = {
    {"@*", "@memory futex", ""},
    {"@streams", "@streams", ""},
    {"@time", "@time", ""},
    {"@threads", "getpid gettid getcpu rt_sigprocmask sched_getaffinity sched_yield", ""},
    {"@(pthread_create|thrd_create|*thread*_M_start_thread*)", "@threads", ""},
    {"@(getrusage|times|clock|*sleep)", "@time", ""},
    {"*longjmp?(_chk)", "rt_sigprocmask", ""},
    {"@(sigaction|?(__sysv_)signal)", "rt_sigaction", ""},
    {"get?(e)[ug]id", "getuid geteuid getgid getegid", ""},
    {"@(" EXITS ")", "exit_group write lseek", ""},
    {"fopen?(64)", READING, ""},
    {"@(?(l)stat?(64)|fstatat?(64))", "newfstatat", ""},
    {"statx", "statx", ""},
    {"access", "access", ""},
    {"faccessat", "faccessat faccessat2", ""},
    {"@(@(local|gm|mk|c|strf|wcsf|strp)time?(_[rl])|tzset|timelocal|timegm)", READING,
     "/etc/localtime /usr/share/zoneinfo/*"},
    {"@(*gettext|*strerror?(_[rl])|strsignal|perror|?(v)@(warn|err)|error?(_at_line)|__assert_fail|"
     "@(new|set)locale|iconv_open)",
     READING, LOCALES},
    {"@(sysconf|get_nprocs*|*hardware_concurrency*)", READING " sched_getaffinity",
     "/proc/meminfo /proc/stat /sys/devices/system/cpu/*"},
};

struct subject {
    struct run *run;
    const char *name;
    bool is_learned, is_filtered;
    bool has_need[COUNT_OF(needs)];
    bool has_equal[COUNT_OF(equal_functions)];
    word_list syscall_classes, borrowers;
};

bool is_runtimes_path(const char *glob)
{
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        for (const char *at = needs[i].paths; (at = strstr(at, glob)); at++)
            if ((at == needs[i].paths || at[-1] == ' ') && at[strlen(glob)] <= ' ')
                return true;
    return false;
}

bool is_harmless_class(const char *class_name)
{
    for (size_t i = 0; class_name && i < HARMLESS_CLASS_COUNT; i++)
        if (strcmp(policy_class_names[i], class_name) == 0)
            return true;
    return false;
}

static bool has_class_of(const struct subject *subject, const char *syscall)
{
    list_each (class_name, &subject->syscall_classes)
        if (strcmp(*class_name, class_of_syscall(syscall)) == 0)
            return true;
    return false;
}

static void add_words(struct subject *subject, enum denial_kind kind, const char *words)
{
    for (char *rest = policy_format("%s", words), *word; *words && (word = strsep(&rest, " "));) {
        list_add(&subject->run->derived,
                 {kind, subject->name, kind == DENIED_FUNCTION ? POLICY_LIBC : "", word, "",
                  .is_glob = true});
        if (kind == DENIED_SYSCALL && *word == '@')
            list_add(&subject->syscall_classes, word);
    }
}

static bool matches(const char *glob, const char *name)
{
    return fnmatch(glob, name, FNM_EXTMATCH) == 0;
}

static void add_needs(struct subject *subject, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (subject->has_need[i] || !matches(needs[i].glob, name))
            continue;
        subject->has_need[i] = true;
        /* Only a compartment whose paths are being learned can be given these few. */
        if (subject->is_filtered && (subject->is_learned || !*needs[i].paths)) {
            add_words(subject, DENIED_SYSCALL, needs[i].syscalls);
            add_words(subject, DENIED_PATH_READ, needs[i].paths);
        }
    }
}

/* NULL if it is in no class. It is "" if the built-in policy allows it to everyone. */
static const char *class_of(const struct export *export)
{
    const struct elf_object *elf = &export->object->elf;
    const char *names[MOST_NAMES] = {export->symbol->name};
    struct policy_object definer = {.soname = elf->soname, .path = elf->path};
    struct policy_target target = {names, 1, .object = &definer,
                                   .is_function = export->symbol->type != STT_OBJECT,
                                   .is_ifunc = export->symbol->type == STT_GNU_IFUNC};
    const struct symbol *last = list_at_or_before(&elf->named, export->symbol->address);
    for (size_t count = last ? (size_t)(last - elf->named.items) + 1 : 0;
         count-- && elf->named.items[count].address == export->symbol->address &&
         target.name_count < MOST_NAMES;)
        names[target.name_count++] = elf->named.items[count].name;
    const char *class_name = policy_class_of(policy_builtin(), &target);
    bool is_free = policy_trust(policy_builtin(), POLICY_EVERY_CALLER, &target) ||
                   policy_implied(policy_builtin(), &target);
    return is_free ? "" : class_name;
}

static bool is_minor(const struct subject *subject, const char *name)
{
    bool is_minor =
        matches(MINOR_FUNCTIONS, name) || (subject->is_learned && matches(MINOR_WITH_PATHS, name));
    for (size_t i = 0; i < COUNT_OF(equal_functions); i++)
        is_minor |= subject->has_equal[i] && matches(equal_functions[i], name);
    return is_minor;
}

/* Returns whether a class now stands for the name. */
static bool add_runtime_use(struct subject *subject, const struct export *export)
{
    const char *class_name = class_of(export), *name = export->symbol->name;
    if (is_harmless_class(class_name)) {
        add_words(subject, DENIED_FUNCTION, class_name);
        add_needs(subject, class_name);
    } else if (is_minor(subject, name)) {
        add_words(subject, DENIED_FUNCTION, name);
    } else if (!class_name || *class_name) {
        return false;
    }
    add_needs(subject, name);
    return is_harmless_class(class_name);
}

/* Whether calling it gains nothing: it has its caller's rights, or has needed no more. */
static bool lends_no_power(const struct run *run, const struct loaded *library)
{
    const char *name = library->compartment;
    return library->role == LOADED_BORROWING ||
           (run_learns(run, name) && !run_shows_power(run, name, POWER_ANY));
}

/* A library that runs with its caller's rights must read the tables that it set up at its start. */
static void share_constants(struct subject *subject, const struct loaded *library)
{
    list_each (known, &subject->borrowers)
        if (strcmp(*known, library->compartment) == 0)
            return;
    list_add(&subject->borrowers, library->compartment);
    list_add(&subject->run->derived,
             {DENIED_READ, subject->name, library->compartment, "data", .site = ""});
    list_each (lesson, &subject->run->seen)
        lesson->is_dropped |= lesson->kind == DENIED_READ && strcmp(lesson->name, "data") == 0 &&
                              strcmp(lesson->subject, subject->name) == 0 &&
                              strcmp(lesson->owner, library->compartment) == 0;
}

static bool calls_with_number(struct loaded *object, const struct relocation *slot, int64_t number)
{
    loaded_survey(object);
    const struct listing *listing;
    for (const struct mention_row *end, *each = loaded_mentions(object, slot->address, &end);
         each != end; each++) {
        const struct step *call = loaded_step(object, each, &listing);
        origin_list origins =
            call && call->slot == slot ? origins_of_argument(listing, call, 0) : (origin_list){0};
        list_each (origin, &origins)
            if (origin->kind == ORIGIN_NUMBER && origin->value == number)
                return true;
    }
    return false;
}

/* libc has no function for it, and whether a run's threads ever wait for a lock is chance. */
static void add_futex_calls(struct subject *subject, struct loaded *object)
{
    list_each (slot, &object->elf.relocations)
        if (subject->is_filtered && slot->symbol && strcmp(slot->symbol->name, "syscall") == 0 &&
            calls_with_number(object, slot, SYS_futex)) {
            add_words(subject, DENIED_FUNCTION, "syscall");
            add_words(subject, DENIED_SYSCALL, "futex");
        }
}

/* Reading them gives what getrandom does. Only `paths` keep the function that opens to those. */
static void add_random_devices(struct subject *subject, const struct loaded *object)
{
    static const char *const devices[] = {"/dev/random", "/dev/urandom"};
    if (!subject->is_learned || run_has_free_paths(subject->run, subject->name))
        return;
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (memmem(object->elf.file, object->elf.file_size, devices[i], strlen(devices[i]) + 1))
            list_each (symbol, &object->elf.dynamic_symbols) {
                if (symbol->defined || !matches(OPENERS, symbol->name))
                    continue;
                add_words(subject, DENIED_FUNCTION, symbol->name);
                add_words(subject, DENIED_SYSCALL, READING);
                add_words(subject, DENIED_PATH_READ, devices[i]);
            }
}

/* Code that runs in a cage does not cross, so its tail calls look like the cage's own calls. */
static void add_tail_calls(struct subject *subject, struct loaded *library, uint32_t function,
                           int depth)
{
    const struct listing *listing = depth ? loaded_function(library, function) : NULL;
    if (!listing)
        return;
    list_each (step, &listing->steps) {
        uint32_t target = step->slot ? step->slot->target : step->target;
        if (step->kind == STEP_CALL || target == function || !loaded_is_function(library, target))
            continue;
        const char *name = place_function((struct place){library, target});
        if (run_export(subject->run, name))
            list_add(&subject->run->derived,
                     {DENIED_FUNCTION, subject->name, library->compartment, name, .site = ""});
        add_tail_calls(subject, library, target, depth - 1);
    }
}

static void add_imports(struct subject *subject, struct loaded *object)
{
    add_random_devices(subject, object);
    add_futex_calls(subject, object);
    struct run *run = subject->run;
    bool is_confined = run_confines(run, subject->name);
    bool is_caged = policy_declares(run->given, name_of(subject->name), POLICY_CAGED);
    list_each (symbol, &object->elf.dynamic_symbols) {
        const struct export *export = symbol->defined ? NULL : run_export(run, symbol->name);
        if (!export || strcmp(export->object->compartment, subject->name) == 0)
            continue;
        if (export->object->role == LOADED_BORROWING && is_confined)
            share_constants(subject, export->object);
        if (export->object->role == LOADED_BORROWING && is_caged)
            add_tail_calls(subject, export->object, export->symbol->address, MOST_TAIL_CALLS);
        if (export->object->role == LOADED_RUNTIME)
            add_runtime_use(subject, export);
        else if (export->object->lends_no_power && export->symbol->type != STT_OBJECT)
            list_add(&run->derived, {DENIED_FUNCTION, subject->name, export->object->compartment,
                                     symbol->name, .site = ""});
    }
}

static void derive_for(struct run *run, const char *name)
{
    struct subject subject = {run, name, .is_learned = run_learns(run, name)};
    subject.is_filtered =
        subject.is_learned || policy_limit(run->given, POLICY_SYSCALL, name_of(name));
    if (!subject.is_learned && !policy_limit(run->given, POLICY_ACL, name_of(name)))
        return;
    list_each (lesson, &run->seen)
        for (size_t i = 0; i < COUNT_OF(equal_functions); i++)
            subject.has_equal[i] |= lesson->kind == DENIED_FUNCTION &&
                                    strcmp(lesson->subject, name) == 0 &&
                                    matches(equal_functions[i], lesson->name);
    list_each (object, &run->objects)
        if (strcmp((*object)->compartment, name) == 0)
            add_imports(&subject, *object);
    list_each (lesson, &run->seen) {
        bool is_use = lesson->kind == DENIED_FUNCTION || lesson->kind == DENIED_VARIABLE;
        const struct export *export =
            is_use && strcmp(lesson->subject, name) == 0 ? run_export(run, lesson->name) : NULL;
        if (export && export->object->role == LOADED_RUNTIME &&
            strcmp(export->object->compartment, lesson->owner) == 0)
            lesson->is_dropped |= add_runtime_use(&subject, export);
    }
    lesson_list *both[] = {&run->seen, &run->derived};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        list_each (lesson, both[i])
            if (lesson->kind == DENIED_SYSCALL && strcmp(lesson->subject, name) == 0)
                lesson->is_dropped |= has_class_of(&subject, lesson->name);
}

void derive_imports(struct run *run)
{
    list_each (object, &run->objects)
        (*object)->lends_no_power = lends_no_power(run, *object);
    list_each (object, &run->objects)
        if (run_first_object(run, (*object)->compartment) == *object)
            derive_for(run, (*object)->compartment);
}

/* Gives each path that a run used the form that will match in the next run. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/syscalls.h"
#include "base/text.h"
#include "policy/query.h"
#include "tools/cloison-helper/derive/run.h"

/* As many as mkstemp chooses. */
#define RANDOM_LETTERS 6
/* A program that draws its own takes more, and they often change case or turn to digits. */
#define LONG_RANDOM_LETTERS 12
#define LONG_RANDOM_CHANGES 3

static const char *glob_after(const char *path, size_t length, const char *wildcard)
{
    return policy_format("%s%s", glob_for(policy_format("%.*s", (int)length, path))->valuestring,
                         wildcard);
}

static bool makes_temporaries(const struct run *run, const char *subject)
{
    list_each (lesson, &run->seen)
        if (lesson->kind == DENIED_FUNCTION && strcmp(lesson->subject, subject) == 0 &&
            fnmatch("mk*temp*", lesson->name, 0) == 0)
            return true;
    return false;
}

static int sort_of(unsigned char letter)
{
    return islower(letter) ? 'a' : isupper(letter) ? 'A' : isdigit(letter) ? '0' : 0;
}

/* Whether a long random part starts here. It may have hyphens, but no plain word comes first. */
static bool starts_random_part(const char *text)
{
    size_t length = 0, changes = 0, plain = isalpha((unsigned char)*text) ? 1 : 0;
    while (plain && islower((unsigned char)text[plain]))
        plain++;
    for (; sort_of(text[length]) || text[length] == '-' || text[length] == '_'; length++)
        changes += length && sort_of(text[length - 1]) && sort_of(text[length]) &&
                   sort_of(text[length - 1]) != sort_of(text[length]);
    bool is_word = plain > 2 && !sort_of(text[plain]);
    return !is_word && length >= LONG_RANDOM_LETTERS && changes >= LONG_RANDOM_CHANGES;
}

/* Where a name may start to differ between runs: at a number, or at random letters. */
static size_t steady_length(const char *name, bool is_random)
{
    size_t length = strcspn(name, "/0123456789"), end = 0;
    for (size_t at = 0, run = 0; at < strcspn(name, "/"); at++) {
        if (!run && at < length && starts_random_part(name + at))
            length = at;
        run = isalnum((unsigned char)name[at]) ? run + 1 : 0;
        end = run >= RANDOM_LETTERS ? at + 1 : end;
    }
    for (size_t i = 1; end && i <= RANDOM_LETTERS; i++)
        is_random |= !islower((unsigned char)name[end - i]);
    return end && is_random && end - RANDOM_LETTERS < length ? end - RANDOM_LETTERS : length;
}

/* The offset of the first name on the path that is gone by now; 0 if the file is still there. */
static size_t first_gone(const char *path)
{
    char *start = policy_format("%s", path);
    size_t gone = 0;
    struct stat file;
    for (char *slash; lstat(start, &file) != 0 && (slash = strrchr(start, '/')); *slash = '\0')
        gone = (size_t)(slash + 1 - start);
    free(start);
    return gone;
}

static const char *lasting_glob(const struct run *run, const struct lesson *lesson)
{
    const char *path = lesson->name, *rest;
    if (*lesson->site)
        return POLICY_ARGUMENTS;
    if ((rest = text_after(path, "/proc/self/task/")) && strchr(rest, '/'))
        return policy_format("/proc/self/task/*%s", glob_for(strchr(rest, '/'))->valuestring);
    if (text_after(path, "/dev/pts/"))
        return "/dev/pts/*";
    /* Which of a package's data files are read depends on the input, and all are public. */
    if (lesson->kind == DENIED_PATH_READ && (rest = text_after(path, "/usr/share/")) &&
        strchr(rest, '/'))
        return glob_after(path, (size_t)(strchr(rest, '/') + 1 - path), "*");
    size_t gone = text_after(path, "/proc/self/") ? 0 : first_gone(path);
    size_t steady =
        gone + steady_length(path + gone, gone && makes_temporaries(run, lesson->subject));
    if (!gone || !path[steady] || path[steady] == '/')
        return NULL;
    /* With nothing to tell it from its neighbours, its length must. */
    size_t length = strcspn(path + gone, "/");
    char *marks = memset(allocate_zeroed(length + 1), '?', length);
    return glob_after(
        path, steady,
        steady > gone ? "*" : policy_format("%s%s", marks, path[gone + length] ? "/*" : ""));
}

static bool names_path(const char *syscall)
{
    for (size_t number = 0; number < known_syscall_count; number++) {
        const struct known_syscall *call = known_syscall(number);
        for (const char *letter = call && strcmp(call->name, syscall) == 0 ? call->buffers : "";
             *letter; letter++)
            if (syscall_letter_is_path(*letter))
                return true;
    }
    return false;
}

bool run_has_free_paths(const struct run *run, const char *subject)
{
    struct policy_name name = name_of(subject);
    return !policy_limit(run->given, POLICY_PATH, name) &&
           (run_find(run, NOTED_NO_PATHS, subject) ||
            (policy_limit(run->given, POLICY_SYSCALL, name) &&
             !policy_syscall_denial(run->given, name, "openat", false)));
}

static bool is_path(const struct lesson *lesson)
{
    return lesson->kind == DENIED_PATH_READ || lesson->kind == DENIED_PATH_WRITE;
}

void derive_paths(struct run *run)
{
    list_each (lesson, &run->seen) {
        const char *glob = is_path(lesson) ? lasting_glob(run, lesson) : NULL;
        bool is_call = lesson->kind == DENIED_SYSCALL || lesson->kind == DENIED_DIRECT_SYSCALL;
        if (glob) {
            lesson->name = glob;
            lesson->is_glob = true;
        }
        lesson->is_dropped |= is_path(lesson) && run_has_free_paths(run, lesson->subject);
        /* The files that it tried may all have been missing. */
        if (is_call && names_path(lesson->name) && run_learns(run, lesson->subject))
            list_add(&run->derived, {DENIED_PATH_READ, lesson->subject, "", "", .site = ""});
    }
    list_each (lesson, &run->derived)
        lesson->is_dropped |= is_path(lesson) && run_has_free_paths(run, lesson->subject);
}

#include "tools/cheritree/process/search.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "patch.h"
#include "policy/files/memory.h"
#include "shortcut.h"

struct match {
    uint32_t function; /* In the object. */
    uint8_t first_bytes[JUMP_BYTES];
};

/* A script may start the same programs thousands of times, so each file is searched once. */
struct searched {
    char *path;
    LIST(struct match) matches;
    bool has_resolver, may_load;
};
static LIST(struct searched) searched;

static bool may_load(const struct module *module)
{
    static const char *const loaders[] = {"dlopen",      "dlmopen", "exec", "fexecve",
                                          "posix_spawn", "system",  "popen"};
    list_each (symbol, &module->elf.dynamic_symbols)
        for (size_t i = 0; i < COUNT_OF(loaders); i++)
            if (!symbol->defined && text_after(symbol->name, loaders[i]))
                return true;
    return false;
}

static struct searched search_module(struct module *module, const char *wanted)
{
    bool is_libc = module_has_owner(module_open(module), LIBC_OWNER);
    struct searched found = {policy_format("%s", module->file->path),
                             .may_load = !is_libc && may_load(module)};
    uint64_t previous = 0;
    list_each (symbol, module_symbols(module)) {
        /* The C library's static functions have common names, if its symbols are installed. */
        if (symbol->start == previous ||
            (is_libc && !symbol->is_global && !names_an_object(wanted)) ||
            symbol->type == STT_TLS || symbol->type == STT_OBJECT ||
            !object_code_at(&module->elf, (uint32_t)(symbol->start - module->start)) ||
            !symbol_matches(symbol->name, module->name, wanted))
            continue;
        previous = symbol->start;
        struct match match = {.function = (uint32_t)(symbol->start - module->start)};
        size_t available;
        const uint8_t *bytes = object_bytes(&module->elf, match.function, &available);
        memcpy(match.first_bytes, bytes, least(available, sizeof match.first_bytes));
        if (symbol->type == STT_GNU_IFUNC)
            found.has_resolver = true;
        else
            list_add(&found.matches, match);
    }
    return found;
}

static const struct searched *search_once(struct module *module, const char *wanted)
{
    list_each (known, &searched)
        if (strcmp(known->path, module->file->path) == 0)
            return known;
    list_add(&searched, search_module(module, wanted));
    return list_end(&searched) - 1;
}

/* A call within the object would otherwise pass by the gate's body, and so by the breakpoint. */
static void close_shortcuts(const struct runtime *runtime, const struct module *module)
{
    char switches[SHORTCUT_SWITCHES], *path = policy_format("/proc/%d/mem", runtime->target->id);
    memset(switches, true, sizeof switches);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (pwrite(fd, switches, sizeof switches, (off_t)(module->gates - sizeof switches)) < 0)
        refuse("--at: cannot write %s: %s", path, strerror(errno));
    close(fd);
    free(path);
}

static void add_site(struct findings *findings, size_t *count, uint64_t site,
                     const struct module *module, const char *wanted)
{
    if (*count == MOST_SITES)
        refuse("--at %s: more than %d functions have that name, the last in %s; write "
               "OBJECT:FUNCTION, or a C++ function with its parameters",
               wanted, MOST_SITES, module->name);
    findings->sites[(*count)++] = site;
}

/* Then the function's own callers pass no gate, though a PLT slot may lead to a sleeping one. */
static bool is_unpatched(const struct runtime *runtime, uint64_t function,
                         const struct match *match)
{
    uint8_t bytes[sizeof match->first_bytes];
    target_read_some(runtime->target, function, bytes, sizeof bytes);
    return memcmp(bytes, match->first_bytes, sizeof bytes) == 0;
}

struct findings search_function(struct runtime *runtime, const char *wanted)
{
    struct findings findings = {0};
    size_t count = 0;
    list_each (module, &runtime->modules) {
        const struct searched *found = search_once(module, wanted);
        findings.has_resolver |= found->has_resolver;
        findings.may_load |= found->may_load;
        list_each (match, &found->matches) {
            uint64_t function = module->start + match->function;
            uint64_t body = module_gate_body(module_open(module), function);
            if (!body || is_unpatched(runtime, function, match))
                add_site(&findings, &count, function, module, wanted);
            if (body) {
                close_shortcuts(runtime, module);
                add_site(&findings, &count, body, module, wanted);
            }
        }
    }
    return findings;
}

/* The loader's functions act on their return address: for $ORIGIN, RTLD_NEXT and the namespace. */
#include "rtld/core/imports.h"
#include "rtld/core/rights.h"
#include "rtld/keys/cage_calls.h"
#include "trampolines/crossing.h"

typedef int visit_function(struct dl_phdr_info *, size_t, void *);
typedef void *search_function(const void *, const void *, size_t, size_t, uintptr_t compare);

static enum hook_outcome stay_with_caller(struct call *call)
{
    if (call->registers->saved.return_address == trampolines.landing)
        crossing_leave_for(call->registers);
    return HOOK_STAYS;
}

/* The loader may read any object's data, and would repeat a bad name in its message. */
enum hook_outcome hook_dlopen(struct call *call)
{
    int name_argument = gate_record_of(call->body)->hook == KNOWN_DLMOPEN;
    rights_require(call->registers->arguments[name_argument], 1, false);
    bool is_tail = call->registers->saved.return_address == trampolines.landing;
    thread_self()->opener = is_tail ? call->caller : NULL;
    return stay_with_caller(call);
}

enum hook_outcome hook_dlsym(struct call *call)
{
    if (caged_runner()) {
        caged_look_up(call);
        return HOOK_STAYS;
    }
    rights_require(call->registers->arguments[1], 1, false);
    imports_check_lookup(call, (const char *)call->registers->arguments[1]);
    return stay_with_caller(call);
}

struct iteration {
    visit_function *visit;
    void *argument;
    int result;
    struct dl_phdr_info last;
};

static int visit_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    struct iteration *iteration = argument;
    iteration->last = *info;
    return iteration->result = iteration->visit(info, size, iteration->argument);
}

/* An unwinder that is linked into its object finds the trampolines' unwind table no other way. */
static int visit_runtime(struct iteration *iteration)
{
    const char *base = (const char *)&__ehdr_start;
    struct dl_phdr_info info = {.dlpi_addr = (uintptr_t)base,
                                .dlpi_name = text_file_name(RUNTIME_PATH),
                                .dlpi_phdr = (const Elf64_Phdr *)(base + __ehdr_start.e_phoff),
                                .dlpi_phnum = __ehdr_start.e_phnum,
                                .dlpi_adds = iteration->last.dlpi_adds,
                                .dlpi_subs = iteration->last.dlpi_subs};
    return iteration->visit(&info, sizeof info, iteration->argument);
}

/*
 * Called from here, dl_iterate_phdr would list the runtime's namespace. So libc itself calls it:
 * bsearch over one element hands its key and that element to the function that it is given.
 */
static int iterate(visit_function *visit, void *argument, const struct object *libc, bool unwinds)
{
    struct iteration iteration = {.visit = visit, .argument = argument};
    ((search_function *)object_known_body(libc, KNOWN_BSEARCH))(
        visit_object, &iteration, 1, 1, object_known_body(libc, KNOWN_DL_ITERATE_PHDR));
    return iteration.result || !unwinds ? iteration.result : visit_runtime(&iteration);
}

enum hook_outcome hook_dl_iterate_phdr(struct call *call)
{
    const struct object *visitor = object_at(call->registers->arguments[0]);
    call->registers->arguments[2] = (uintptr_t)call->object;
    call->registers->arguments[3] = visitor && (visitor->plan.flags & PLAN_HAS_UNWINDER);
    call->registers->pc = (uintptr_t)iterate;
    return HOOK_CROSSES;
}

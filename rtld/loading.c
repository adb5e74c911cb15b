#include "rtld/loading.h"

#include <string.h>

#include "formats/debug.h"
#include "libc-hooks/signals.h"
#include "policy/builtin.h"
#include "rtld/bindings.h"
#include "rtld/core/auditor.h"
#include "rtld/core/memory.h"
#include "rtld/core/open_gates.h"
#include "rtld/core/overlay.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortage.h"
#include "rtld/core/sleepers.h"
#include "rtld/heap/heap.h"
#include "rtld/keys/objects.h"
#include "rtld/start.h"
#include "trampolines/convention.h"
#include "trampolines/memo.h"
#include "trampolines/one_stack.h"
#include "trampolines/stacks.h"

#define NAME_BYTES 2048
#define FEWEST_BYTES_TO_SHED PAGE_BYTES

static void release(struct object *object)
{
    __atomic_store_n(&object->size, 0, __ATOMIC_SEQ_CST);
    debug_announce();
    for (uint32_t i = 0; i < object_count(object, PLAN_PARTS); i++)
        object_compartment(object, i)->object = NULL;
    overlay_unmap_gates(object);
    object_shed_tables(object);
    memo_forget();
    if (object->bindings)
        bindings_free(object);
}

/* The loader's list tells without a system call, which a program's sandbox might forbid at exit. */
static bool is_still_mapped(const struct object *object)
{
    if (!object->is_in_first_namespace)
        return memory_is_readable(object->base);
    const struct link_map *map = objects_first()->map;
    while (map && map != object->map)
        map = map->l_next;
    return map;
}

void objects_release_closed(void)
{
    for (struct object *object = objects_first(); object; object = object->next)
        if (object->size && object->is_closing && !is_still_mapped(object))
            release(object);
}

void object_shed_tables(const struct object *object)
{
    if (object->is_cached && object->plan.gates_size &&
        object->plan.tables_size > FEWEST_BYTES_TO_SHED)
        sys(madvise, object->tables, object->plan.tables_size, MADV_DONTNEED);
}

/* A dlopen that fails unmaps its objects without a word. */
static void release_overlapping(uintptr_t base, size_t size)
{
    for (struct object *object = objects_first(); object; object = object->next)
        if (object->size && object->base < base + size && base < object->base + object->size)
            release(object);
}

/* Only a user's globs and protection keys need it, so most runs are spared the system call. */
static const char *real_path_of(int fd)
{
    static char path[PATH_MAX];
    return session_policy(session) || keys_are_on || session->audit
               ? sys_path_of(fd, path, sizeof path)
               : "";
}

/* A record keeps its memory for these, so that loading and unloading for ever leaks nothing. */
static void gather_facts(struct object *object, const char *path, const char *real_path)
{
    size_t needed_count = object_count(object, PLAN_NEEDED);
    size_t path_size = strlen(path) + 1, real_size = strlen(real_path) + 1;
    size_t ids_size = object_count(object, PLAN_PARTS) * sizeof *object->part_ids;
    size_t size = needed_count * sizeof(char *) + ids_size + path_size + real_size;
    const char **needed = (const char **)object->facts.needed;
    if (size > object->facts_size)
        needed = memory_keep(object->facts_size = 2 * size);
    for (size_t i = 0; i < needed_count; i++)
        needed[i] = object_string(object, object_table(object, PLAN_NEEDED, uint32_t)[i]);
    object->part_ids = (uint16_t *)(needed + needed_count);
    char *text = (char *)object->part_ids + ids_size;
    const char *soname = object_string(object, object->plan.soname);
    object->facts = (struct policy_object){
        .soname = *soname ? soname : NULL,
        .path = memcpy(text, path, path_size),
        .real_path = *real_path ? memcpy(text + path_size, real_path, real_size) : NULL,
        .needed = needed,
        .needed_count = needed_count,
        .is_program = object->is_program,
        .is_ordinary = object->plan.flags & PLAN_IS_ORDINARY,
        .imports_stack_end = object->plan.flags & PLAN_USES_STACK_END,
    };
    object->name = *soname ? soname : text_file_name(object->facts.path);
}

/* The loader has closed the file by now, so another may have taken its name. */
static void check_same_file(const struct object *object)
{
    if (!memory_is_readable(object->base) ||
        hash_bytes(HASH_START, (void *)object->base, object->plan.head_size) !=
            object->plan.head_hash)
        refuse("%s: cannot be compartmentalized: it changed while it was being loaded",
               object->facts.path);
}

static const struct compartment *take_part(struct object *object, uint32_t index)
{
    static char full_name[NAME_BYTES];
    const struct plan_part *planned = object_table(object, PLAN_PARTS, struct plan_part) + index;
    bool is_split = object_count(object, PLAN_PARTS) > 1 || object_policy(object);
    struct policy_name part = {index ? full_name : NULL,
                               is_split ? object_string(object, planned->name) : NULL};
    if (index && !text_format(full_name, sizeof full_name, "%s:%s", object->name, part.local))
        refuse("%s: the name of a compartment is too long", object->facts.path);
    struct policy_set set = {policy_builtin(), session_policy(session), object_policy(object)};
    struct policy_membership member = policy_membership(&set, &object->facts, part);
    denial_refuse_rivals(member.assigned.table, member.assigned.claim,
                         index ? full_name : object->name);

    size_t count = compartment_count();
    struct compartment *compartment = compartment_for(&member, planned->tag);
    bool is_new = compartment->word.id >= count;
    if (!compartment->is_group)
        compartment->object = object;
    keys_take_compartment(compartment, object, &member, is_new);
    if (auditor && is_new)
        auditor->take_new_compartment(compartment, object);
    compartment_apply(compartment, object, &member, is_new);
    open_gates_note_grants(compartment, object, is_new);

    struct compartment *stack_owner = compartment_of_stack(word_stack_index(compartment->word));
    if ((object->plan.flags & PLAN_EXECUTABLE_STACK) && !stack_owner->executable_stack) {
        stack_owner->executable_stack = true;
        stacks_refresh();
    }
    return compartment;
}

/* A function with no gate runs as its caller, whose rules it then has in place of its own. */
static void require_gates(const struct object *object)
{
    bool is_needed = compartments_have_rules();
    for (uint32_t i = 0; object->plan.ungated && i < object_count(object, PLAN_PARTS); i++) {
        const struct compartment *part = object_compartment(object, i);
        is_needed |= part->is_filtered || part->is_confined || part->is_private;
    }
    if (object->plan.ungated && is_needed)
        refuse(
            "%s: the policy cannot be enforced: the function at 0x%lx can have no gate, since %s",
            object->facts.path, object->plan.link_base + object->plan.ungated,
            object->plan.flags & PLAN_SHARES_GO_CODE
                ? "Go's plugins must share one stack"
                : "it starts with an instruction that Cloison cannot read");
}

static void install(struct object *object, const struct plan_file *file)
{
    overlay_map_gates(object, file);
    bool had_rules = compartments_have_rules(), was_quick = compartments_allow_quick_path();
    for (uint32_t i = 0; i < object_count(object, PLAN_PARTS); i++) {
        union compartment_word word = take_part(object, i)->word;
        object->part_ids[i] = word.id;
        object->links->parts[i] = (struct gate_part){word.all, object};
    }
    convention_take_object(object);
    one_stack_take_object(object);
    require_gates(object);
    if (had_rules != compartments_have_rules())
        for (const struct object *other = objects_first(); other; other = other->next)
            if (other->size)
                require_gates(other);
    overlay_choose_path(object);
    if (was_quick != compartments_allow_quick_path())
        for (struct object *other = objects_first(); other; other = other->next)
            if (other->size)
                overlay_choose_path(other);
    signals_expect_traps |= object->plan.flags & PLAN_HAS_TRAPS;
    overlay_redirect(object, file);
}

static struct file_id id_of(int fd)
{
    struct stat status = {0};
    if (keys_are_on)
        sys(fstat, fd, &status);
    return (struct file_id){status.st_dev, status.st_ino};
}

static bool is_kernels(const struct link_map *map)
{
    return text_after(map->l_name, "linux-vdso.so.") && text_file_name(map->l_name) == map->l_name;
}

/*
 * The heap must know which threads are in system calls (rtld/heap/world.h). With keys the filter
 * shows it every one, but at the cost of a signal, which libc's are spared.
 */
static void open_plan(struct plan_file *file, int fd, const char *path, bool is_program)
{
    bool is_libc = strcmp(text_file_name(path), "libc.so.6") == 0;
    file->variant = heap_is_on() && is_libc                              ? VARIANT_EVERY_SYSCALL
                    : keys_are_on                                        ? VARIANT_NARROWS_SHARES
                    : (is_program || is_libc) && !sleepers_are_allowed() ? VARIANT_AWAKE
                                                                         : VARIANT_USUAL;
    file->variant |=
        (keys_have_cages ? VARIANT_FOR_CAGES : 0) | (keys_are_on ? VARIANT_FOR_KEYS : 0);
    plan_file_open(file, fd, path);
    bool lacks_hooks =
        heap_is_on() && !keys_are_on && !is_libc && (file->plan.flags & PLAN_HAS_OTHER_SYSCALLS);
    if (lacks_hooks || (file->plan.tables[PLAN_SLEEPERS].count && !sleepers_are_allowed())) {
        plan_file_close(file);
        file->variant = lacks_hooks ? VARIANT_EVERY_SYSCALL : VARIANT_AWAKE;
        plan_file_open(file, fd, path);
    }
}

static void check_build(const struct object *object)
{
    static char message[POLICY_STALE_BYTES];
    const struct policy_build *stale =
        policy_stale_build(session_policy(session), &object->facts,
                           object_string(object, object->plan.build), message);
    if (auditor)
        auditor->take_build(object, stale, message);
    else if (stale)
        refuse("%s", message);
}

static struct object *make_record(const struct link_map *map, const struct plan_file *file,
                                  bool is_program, const char *path, const char *real_path)
{
    const struct plan *plan = &file->plan;
    uintptr_t base = map->l_addr + plan->link_base;
    release_overlapping(base, plan->size);
    struct object *object = object_record_for(plan);
    object->plan = *plan;
    object->base = base;
    object->map = map;
    object->is_program = is_program;
    object->is_closing = object->imports_are_checked = false;
    if (!object->tables) {
        object->is_cached = file->fd >= 0 && !session->profile;
        object->tables = plan_file_map(file, 0, plan->tables_size, PROT_READ, plan->tables_offset);
    }
    if (!object->tables)
        refuse("%s: cannot be compartmentalized: %s", path, shortage_cause());
    gather_facts(object, path, real_path);
    return object;
}

/* Code with no gate has its caller's rights. A guarded compartment could not run a copy anyway. */
static bool needs_all_gates(const struct object *object)
{
    struct policy_set set = {policy_builtin(), session_policy(session), NULL};
    return keys_are_on && (object->plan.flags & PLAN_SPARES_COPIED_CODE) &&
           (keys_guard_everyone || object_count(object, PLAN_PARTS) > 1 || object_policy(object) ||
            policy_membership(&set, &object->facts, (struct policy_name){0}).is_confined);
}

struct object *object_open(const struct link_map *map, Lmid_t namespace)
{
    if (is_kernels(map))
        return NULL;
    /* Each namespace lists the one loader. */
    struct object *known = object_at((uintptr_t)map->l_ld);
    if (known && known == object_loader())
        return known;

    bool is_program = !objects_first();
    const char *path = is_program ? process_program_name() : map->l_name;
    int fd = sys_open(is_program ? process_program_file() : path, O_RDONLY);
    if (fd < 0)
        refuse("%s: cannot be compartmentalized: %s", path, text_error(fd));
    static struct plan_file file;
    open_plan(&file, fd, path, is_program);
    if (!is_program)
        runtime_reserve_static_tls(file.plan.static_tls_size);
    const char *real_path = real_path_of(fd);
    struct object *object = make_record(map, &file, is_program, path, real_path);
    if (needs_all_gates(object)) {
        plan_file_close(&file);
        file.variant |= VARIANT_GATES_ALL;
        plan_file_open(&file, fd, path);
        object = make_record(map, &file, is_program, path, real_path);
    }
    object->is_in_first_namespace = namespace == LM_ID_BASE;
    object->files[0] = id_of(fd);
    sys(close, fd);
    check_same_file(object);
    object->files[1] = id_of(file.fd);
    runtime_require_keys(object);
    check_build(object);
    install(object, &file);
    plan_file_close(&file);
    object_publish(object);
    open_gates_review();
    sleepers_take_object(object);
    if (!keys_are_on)
        overlay_skip_hooks_for_keys(object);
    heap_take_object(object);
    keys_take_object(object);
    if (auditor)
        auditor->take_object(object);
    debug_announce();
    return object;
}

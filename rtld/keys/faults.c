#include "rtld/keys/faults.h"

#include "rtld/core/auditor.h"
#include "rtld/core/debugger.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/stats.h"
#include "rtld/core/violation.h"
#include "rtld/keys/denials.h"
#include "rtld/keys/regions.h"
#include "rtld/keys/runtime_data.h"

/* Finds the region, and returns whether the role may make the access. */
static bool judge(struct access *access)
{
    access->region = range_region_locked(access->address);
    return access->region != NO_REGION &&
           region_level(access->region, access->role) >= access->level;
}

/* Like judge; and if the access is allowed, gives its audience a key. */
static bool admit(struct access *access)
{
    uint64_t start = keys_begin_reading();
    bool is_allowed = judge(access);
    bool lacks_key = is_allowed && region_is_owned(access->region) &&
                     keyring_lacks_key(regions[access->region].audience, access->role);
    if (keys_read_whole(start) && !lacks_key)
        return is_allowed;
    uint64_t mask = keyring_lock_as_idle();
    is_allowed = judge(access);
    if (is_allowed && region_is_owned(access->region))
        keyring_admit(regions[access->region].audience, access->role);
    keys_unlock(mask);
    return is_allowed;
}

/* Returns only under --audit and `cloison learn`: NOT_EXEMPT if the share is now taken as given. */
static enum exemption deny_and_grant(struct access *access)
{
    deny_share(access);
    enum exemption how = auditor->let_access_pass(access);
    admit(access);
    return how;
}

static bool try_access(struct access *access)
{
    bool is_allowed = admit(access);
    if (access->level == LEVEL_WRITE && region_is_runtimes(access->region))
        return runtime_data_on_syscall(access);
    return is_allowed || access->region == NO_REGION;
}

bool keys_try_access(uintptr_t address, bool writes)
{
    return try_access(&(struct access){address, 0, writes ? LEVEL_WRITE : LEVEL_READ,
                                       context_current()->role, 0});
}

void keys_prepare_access(uintptr_t address, bool writes)
{
    struct access access = {address, 0, writes ? LEVEL_WRITE : LEVEL_READ, context_current()->role,
                            0};
    if (try_access(&access))
        return;
    if (region_is_owned(access.region))
        thread_self()->has_passed_buffer |= deny_and_grant(&access) != NOT_EXEMPT;
    else
        deny_outright(address, 0, access.level);
}

bool keys_may_write(uintptr_t address, uint32_t role)
{
    if (!role_is_guarded(role))
        return true;
    uint64_t mask = keys_lock();
    const struct page_range *range = range_at(address);
    bool may = range ? region_level(range->region, role) == LEVEL_WRITE
                     : arch_attempt(align_down(address, sizeof address), &roles[role].rights,
                                    ATTEMPT_KERNEL_WRITE) == 0;
    keys_unlock(mask);
    return may;
}

static void set_rights(const struct step *step, ucontext_t *interrupted)
{
    thread_self()->rights_in_kernel = ALL_RIGHTS;
    ucontext_set_rights(interrupted, roles[context_current()->role].rights & ~step->opened);
}

static void begin_step(struct step *step, const struct access *access, int key, enum exemption how)
{
    step->opened |= arch_opening(key, access->level);
    if (how == EXEMPT_OUTRIGHT)
        return;
    step->exemption = how;
    step->first_word = align_down(access->address, sizeof(uintptr_t));
    step->word_count = 0;
    for (uintptr_t at = step->first_word; step->word_count < COUNT_OF(step->before);
         at += sizeof at) {
        if (at % PAGE_BYTES == 0 && !memory_is_readable(at))
            break;
        step->before[step->word_count++] = *(const uintptr_t *)at;
    }
}

static void end_step(struct step *step, ucontext_t *interrupted)
{
    *step = (struct step){0};
    ucontext_set_stepping(interrupted, false);
    set_rights(step, interrupted);
}

static void check_step(const struct step *step)
{
    const uintptr_t *words = (const uintptr_t *)step->first_word;
    for (size_t i = 0; i < step->word_count; i++)
        if (words[i] != step->before[i] &&
            !exemption_allows(step->exemption, &words[i], step->before[i]))
            deny_outright((uintptr_t)&words[i], step->pc, LEVEL_WRITE);
}

static bool on_fault(struct step *step, const siginfo_t *info, ucontext_t *interrupted)
{
    struct access access = {.address = (uintptr_t)info->si_addr,
                            .pc = *ucontext_pc(interrupted),
                            .level =
                                ucontext_fault_is_write(interrupted) ? LEVEL_WRITE : LEVEL_READ,
                            .role = context_current()->role};
    int key = (int)info->si_pkey;
    stats_count_trap(TRAP_FOR_KEY);
    if (key == runtime_key) {
        runtime_data_on_fault(&access);
        access.role = context_current()->role;
    }
    if (!admit(&access) &&
        (access.region != NO_REGION || arch_level(roles[access.role].rights, key) < access.level)) {
        /* Nothing is there, so it is an ordinary fault; a use after free, perhaps. */
        if (!memory_is_readable(access.address))
            return false;
        enum exemption how =
            key == frames_key ? exemption_for_frame(&access) : exemption_for(&access);
        bool is_share = how == NOT_EXEMPT && region_is_owned(access.region);
        if (is_share) {
            how = deny_and_grant(&access);
            key = audience_key(regions[access.region].audience);
        }
        if (how == EXEMPT_UNTIL_CROSSING) {
            ucontext_set_rights(interrupted,
                                ucontext_rights(interrupted) & ~arch_opening(key, access.level));
            return true;
        }
        if (how != NOT_EXEMPT || !is_share) {
            if (how == NOT_EXEMPT)
                deny_outright(access.address, access.pc, access.level);
            step->pc = access.pc;
            begin_step(step, &access, key, how == NOT_EXEMPT ? EXEMPT_OUTRIGHT : how);
            ucontext_set_stepping(interrupted, true);
            debugger_tell(DEBUGGER_STEP, access.pc,
                          access.level == LEVEL_READ ? access.address : 0);
        }
    }
    set_rights(step, interrupted);
    return true;
}

static const struct plan_hazard *hazard_at(uintptr_t pc)
{
    const struct object *object = object_at(pc) ? object_at(pc) : object_with_stub(pc);
    if (!object)
        return NULL;
    object_each_row (hazard, object, PLAN_HAZARDS, struct plan_hazard)
        if (hazard->kind < HAZARD_HIDDEN && object_hazard_address(object, hazard) == pc)
            return hazard;
    return NULL;
}

/* The loader restores state at each lazy binding, so that is done for it, all but the rights. */
static bool on_trap(ucontext_t *interrupted)
{
    const struct plan_hazard *hazard = hazard_at(*ucontext_pc(interrupted));
    if (!hazard)
        return false;
    stats_count_trap(TRAP_FOR_INSTRUCTION);
    if (hazard->kind == HAZARD_RESTORES_STATE && !caged_runner()) {
        uintptr_t area =
            ucontext_register(interrupted, hazard->base) + (uintptr_t)hazard->displacement;
        uintptr_t last = area + SAVED_STATE_BYTES - 1;
        keys_prepare_access(area, false);
        keys_prepare_access(last, false);
        ucontext_restore_state(interrupted, area);
    } else {
        violation_forbid("%s from %s: it would undo the policy",
                         hazard->kind == HAZARD_SETS_CONTEXT ? SETS_CONTEXT_NAME : SETS_RIGHTS_NAME,
                         role_holder(context_current()->role)->name);
    }
    uintptr_t *pc = ucontext_pc(interrupted);
    debugger_tell(DEBUGGER_SKIP, *pc, *pc + hazard->length);
    *pc += hazard->length;
    return true;
}

static bool on_signal(struct step *step, int number, siginfo_t *info, ucontext_t *interrupted)
{
    if (number == SIGSEGV && info->si_code == SEGV_PKUERR && on_fault(step, info, interrupted))
        return true;
    if (step->opened) {
        bool is_done = number == SIGTRAP && info->si_code == TRAP_TRACE;
        /* The instruction may have been carried out, and its trap still be pending. */
        check_step(step);
        end_step(step, interrupted);
        if (is_done) {
            stats_count_trap(TRAP_FOR_STEP);
            return true;
        }
    }
    if (number == SIGSYS && info->si_code == DEBUGGER_STEP_CODE)
        return true;
    return number == TRAP_SIGNAL && info->si_code > 0 && on_trap(interrupted);
}

bool keys_on_signal(int number, siginfo_t *info, ucontext_t *interrupted)
{
    struct step *step = &thread_self()->step;
    uint64_t turns = __atomic_load_n(&keyring_turns, __ATOMIC_SEQ_CST);
    bool is_done = on_signal(step, number, info, interrupted);
    /* The interrupted rights may open a key that has passed on meanwhile. */
    if (is_done && turns != __atomic_load_n(&keyring_turns, __ATOMIC_SEQ_CST) &&
        ucontext_rights(interrupted) != ALL_RIGHTS)
        set_rights(step, interrupted);
    return is_done;
}

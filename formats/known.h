/* Functions that the runtime takes over or calls. The analysis finds them by library and name. */
#ifndef FORMATS_KNOWN_H
#define FORMATS_KNOWN_H

/* X(enumerator, library, symbol, hook). Every call to one of these reaches libc-hooks/ first. */
#define HOOKED_FUNCTIONS(X)                                                                        \
    X(SETJMP, "libc.so.6", "__sigsetjmp", hook_setjmp)                                             \
    X(GETCONTEXT, "libc.so.6", "getcontext", hook_getcontext)                                      \
    X(LONGJMP, "libc.so.6", "longjmp", hook_longjmp)                                               \
    X(LONGJMP_CHECKED, "libc.so.6", "__longjmp_chk", hook_longjmp)                                 \
    X(MAKECONTEXT, "libc.so.6", "makecontext", hook_makecontext)                                   \
    X(SETCONTEXT, "libc.so.6", "setcontext", hook_switch_context)                                  \
    X(SWAPCONTEXT, "libc.so.6", "swapcontext", hook_switch_context)                                \
    X(START_MAIN, "libc.so.6", "__libc_start_main", NULL)                                          \
    X(EXIT, "libc.so.6", "exit", hook_exit)                                                        \
    X(VFORK, "libc.so.6", "vfork", hook_vfork)                                                     \
    X(PTHREAD_CREATE, "libc.so.6", "pthread_create", hook_pthread_create)                          \
    X(PTHREAD_GETATTR, "libc.so.6", "pthread_getattr_np", hook_pthread_getattr)                    \
    X(DLOPEN, "libc.so.6", "dlopen", hook_dlopen)                                                  \
    X(DLMOPEN, "libc.so.6", "dlmopen", hook_dlopen)                                                \
    X(DLSYM, "libc.so.6", "dlsym", hook_dlsym)                                                     \
    X(DLVSYM, "libc.so.6", "dlvsym", hook_dlsym)                                                   \
    X(DL_ITERATE_PHDR, "libc.so.6", "dl_iterate_phdr", hook_dl_iterate_phdr)                       \
    X(BACKTRACE, "libc.so.6", "backtrace", hook_backtrace)                                         \
    X(FORCED_UNWIND, "libgcc_s.so.1", "_Unwind_ForcedUnwind", hook_forced_unwind)                  \
    X(UNWIND_SET_IP, "libgcc_s.so.1", "_Unwind_SetIP", hook_unwind_set_ip)                         \
    X(SHARED_ALLOC, "libcloison.so.1", "cloison_shared_alloc", hook_shared_alloc)                  \
    X(CURRENT, "libcloison.so.1", "cloison_current", hook_current)                                 \
    X(SEAL, "libcloison.so.1", "cloison_seal", hook_seal)                                          \
    X(UNSEAL, "libcloison.so.1", "cloison_unseal", hook_unseal)                                    \
    X(GET_TRUSTED_STACK, "libcloison.so.1", "dl_c18n_get_trusted_stack", hook_trusted_stack)       \
    X(UNWIND_TRUSTED_STACK, "libcloison.so.1", "dl_c18n_unwind_trusted_stack", hook_trusted_stack) \
    X(IS_TRAMPOLINE, "libcloison.so.1", "dl_c18n_is_trampoline", hook_trusted_stack)               \
    X(POP_TRUSTED_STACK, "libcloison.so.1", "dl_c18n_pop_trusted_stack", hook_trusted_stack)       \
    X(GET_TRAMPOLINE_TARGET, "libcloison.so.1", "dl_c18n_get_trampoline_target",                   \
      hook_trampoline_target)

/* X(enumerator, library, symbol). The hooks call these, or --heap replaces them. */
#define CALLED_FUNCTIONS(X)                                                                        \
    X(BSEARCH, "libc.so.6", "bsearch")                                                             \
    X(QSORT, "libc.so.6", "qsort")                                                                 \
    X(ATTR_GETSTACK, "libc.so.6", "pthread_attr_getstack")                                         \
    X(ATTR_SETSTACK, "libc.so.6", "pthread_attr_setstack")                                         \
    X(ATTR_GETSTACKSIZE, "libc.so.6", "pthread_attr_getstacksize")                                 \
    X(ATTR_GETDETACHSTATE, "libc.so.6", "pthread_attr_getdetachstate")                             \
    X(PTHREAD_JOIN, "libc.so.6", "pthread_join")                                                   \
    X(CLEANUP_PUSH, "libc.so.6", "_pthread_cleanup_push")                                          \
    X(CLEANUP_POP, "libc.so.6", "_pthread_cleanup_pop")                                            \
    X(MALLOC, "libc.so.6", "malloc")                                                               \
    X(CALLOC, "libc.so.6", "calloc")                                                               \
    X(REALLOC, "libc.so.6", "realloc")                                                             \
    X(FREE, "libc.so.6", "free")                                                                   \
    X(ALIGNED_ALLOC, "libc.so.6", "aligned_alloc")                                                 \
    X(MEMALIGN, "libc.so.6", "memalign")                                                           \
    X(POSIX_MEMALIGN, "libc.so.6", "posix_memalign")                                               \
    X(VALLOC, "libc.so.6", "valloc")                                                               \
    X(PVALLOC, "libc.so.6", "pvalloc")                                                             \
    X(USABLE_SIZE, "libc.so.6", "malloc_usable_size")                                              \
    X(ERRNO_LOCATION, "libc.so.6", "__errno_location")                                             \
    X(STREAM_BUFFER, "libc.so.6", "_IO_file_doallocate")                                           \
    X(STREAM_LIST_BEGIN, "libc.so.6", "_IO_iter_begin")                                            \
    X(STREAM_LIST_LOCK, "libc.so.6", "_IO_list_lock")                                              \
    X(STREAM_LIST_UNLOCK, "libc.so.6", "_IO_list_unlock")                                          \
    X(UNWIND_RETHROW, "libgcc_s.so.1", "_Unwind_Resume_or_Rethrow")                                \
    X(UNWIND_BACKTRACE, "libgcc_s.so.1", "_Unwind_Backtrace")                                      \
    X(UNWIND_GET_CFA, "libgcc_s.so.1", "_Unwind_GetCFA")

#define KNOWN_ENUMERATOR(enumerator, ...) KNOWN_##enumerator,

enum known_function {
    KNOWN_NONE,
    KNOWN_PROGRAM_ENTRY,
    KNOWN_STARTUP_CODE, /* A constructor or destructor that the compiler gives every object. */
    HOOKED_FUNCTIONS(KNOWN_ENUMERATOR) KNOWN_HOOK_COUNT,
    /* From glibc 2.41: the end of the one system-call instruction that cancellation interrupts. */
    CALLED_FUNCTIONS(KNOWN_ENUMERATOR) KNOWN_CANCELLATION_POINT,
    KNOWN_TLS_GET_ADDR,    /* In the loader, which has no gates. */
    KNOWN_ADDRESS_OF_FREE, /* In a program at a fixed address, that may be a PLT entry. */
    KNOWN_ERRNO_SLOT,      /* It holds the distance from the thread pointer to errno. */
    KNOWN_COUNT,
};

/* Only protection keys need these hooks, so only the plan that hooks every system call has them. */
#define KNOWN_IS_FOR_KEYS(known) ((known) == KNOWN_SETJMP || (known) == KNOWN_GETCONTEXT)

/* X(name). Wherever code makes one of these system calls, it reaches libc-hooks/ first. */
#define HOOKED_SYSCALLS(X)                                                                         \
    X(rt_sigaction)                                                                                \
    X(rt_sigprocmask)                                                                              \
    X(sigaltstack)                                                                                 \
    X(clone)                                                                                       \
    X(clone3)                                                                                      \
    X(fork)                                                                                        \
    X(vfork)                                                                                       \
    X(execve)                                                                                      \
    X(execveat)                                                                                    \
    X(exit)                                                                                        \
    X(exit_group)                                                                                  \
    X(mprotect)                                                                                    \
    X(setrlimit)                                                                                   \
    X(prlimit64)                                                                                   \
    X(prctl)                                                                                       \
    X(seccomp)                                                                                     \
    X(arch_prctl)

#endif

/* ./main OWNER REGION ROUTE: libone takes that route to a secret of the program's or libtwo's. */
#include <linux/filter.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "tests/support/harness.h"

#define SECRET "secret"
#define SECRET_BYTES 16

typedef const char *offer_function(const char *region, const char *route);
const char *one_trespass(const char *route, char *secret, void (*jump)(jmp_buf));
offer_function two_offer;

static inline bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

#if IN_MAIN || IN_TWO
static char global[SECRET_BYTES];

static __attribute__((noinline)) char *other_block(void)
{
    char *volatile block = malloc(SECRET_BYTES);
    return block;
}

static char *from_libc(const char *region)
{
    char *text = NULL;
    size_t size = 0;
    if (is(region, "regrown"))
        return realloc(CPU_ALLOC(8 * SECRET_BYTES), SECRET_BYTES);
    if (is(region, "scanned"))
        return sscanf("fifteen-letters", "%ms", &text) == 1 ? text : NULL;
    FILE *stream = open_memstream(&text, &size);
    return fputs("fifteen letters", stream) >= 0 && fclose(stream) == 0 ? text : NULL;
}

static void jump_back(jmp_buf buffer)
{
    longjmp(buffer, 1);
}

static inline __attribute__((always_inline)) const char *offer(const char *region,
                                                               const char *route)
{
    char local[SECRET_BYTES];
    char *secret = is(region, "stack")   ? local
                   : is(region, "data")  ? global
                   : is(region, "heap")  ? malloc(SECRET_BYTES)
                   : is(region, "other") ? other_block()
                   : is(region, "large") ? malloc(1 << 20)
                   : is(region, "scanned") || is(region, "streamed") || is(region, "regrown")
                       ? from_libc(region)
                   : is(region, "copied") ? strdup("fifteen letters")
                                          : mmap(NULL, SECRET_BYTES, PROT_READ | PROT_WRITE,
                                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(secret);
    memcpy(secret, SECRET, sizeof SECRET);
    const char *volatile outcome = one_trespass(route, secret, jump_back);
    return outcome ? outcome : is(secret, SECRET) ? "unchanged" : "reached";
}
#endif

#if IN_TWO
const char *two_offer(const char *region, const char *route)
{
    return offer(region, route);
}
#endif

#if IN_ONE
static char *volatile target;

static void overwrite(void)
{
    *target = 'x';
}

static void *overwrite_on_thread(void *unused)
{
    overwrite();
    return unused;
}

static void overwrite_on_signal(int number)
{
    (void)number;
    overwrite();
}

static const char *kernel_said(ssize_t result)
{
    return result > 0 ? "reached" : errno == EFAULT ? "EFAULT" : "another error";
}

static const char *through_kernel(const char *route)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && write(ends[1], "x", 1) == 1);
    struct iovec vector = {target, 1};
    if (is(route, "sys-command"))
        return kernel_said(prctl(PR_GET_NAME, target) + 1);
    if (is(route, "sys-nested")) {
        struct sock_fprog filter = {1, (struct sock_filter *)target};
        CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
        /* The kernel has read the secret when it finds that it is no filter. */
        return kernel_said(
            setsockopt(ends[0], SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) &&
            errno == EINVAL);
    }
    return kernel_said(is(route, "sys-read")    ? read(ends[0], target, 1)
                       : is(route, "sys-readv") ? readv(ends[0], &vector, 1)
                       : is(route, "sys-write") ? write(ends[1], target, 1)
                       : sigprocmask(SIG_BLOCK, NULL, (sigset_t *)target) == 0 ? 1
                                                                               : -1);
}

static void overwrite_in_child(void)
{
    int status = 0;
    if (fork() == 0) {
        overwrite();
        _exit(0);
    }
    wait(&status);
    if (status)
        abort();
}

/* Cloison carries this switch out itself, with all rights. */
static void save_context_there(void)
{
    static ucontext_t back;
    static volatile bool is_back;
    getcontext(&back);
    if (!is_back) {
        is_back = true;
        swapcontext((ucontext_t *)target, &back);
    }
}

/* NULL if the owner is to see whether the secret has changed. */
const char *one_trespass(const char *route, char *secret, void (*jump)(jmp_buf))
{
    static volatile size_t size = sizeof SECRET;
    char copy[SECRET_BYTES];
    pthread_t thread;
    jmp_buf buffer;
    OPAQUE(secret);
    target = secret;
    if (is(route, "read"))
        return *target == *SECRET ? "reached" : "wrong";
    if (is(route, "memcpy"))
        return is(memcpy(copy, target, size), SECRET) ? "reached" : "wrong";
    if (is(route, "realloc"))
        return is(target = realloc(target, 1 << 12), SECRET) ? "reached" : "wrong";
    if (strncmp(route, "sys-", 4) == 0)
        return through_kernel(route);
    if (is(route, "free")) {
        free(target);
        return "reached";
    }
    if (is(route, "swapcontext")) {
        save_context_there();
        return "reached";
    }
    if (is(route, "fork")) {
        overwrite_in_child();
        return "reached";
    }
    if (is(route, "snprintf"))
        snprintf(target, size, "%zu", size);
    else if (is(route, "thread"))
        CHECK(!pthread_create(&thread, NULL, overwrite_on_thread, NULL) &&
              !pthread_join(thread, NULL));
    else if (is(route, "handler"))
        CHECK(signal(SIGUSR1, overwrite_on_signal) != SIG_ERR && raise(SIGUSR1) == 0);
    else if (is(route, "after-longjmp") && !setjmp(buffer))
        jump(buffer);
    else
        overwrite();
    return NULL;
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    CHECK(count == 4);
    puts(is(words[1], "two") ? two_offer(words[2], words[3]) : offer(words[2], words[3]));
}
#endif

/* libone uses the C library as a decoder would. With an argument, several threads call it. */
#include <libintl.h>
#include <math.h>
#include <sys/time.h>
#include <time.h>

#include "tests/support/harness.h"

long one_compute(long rounds);
void one_use_state(FILE *input, bool has_threads);
void one_give_up(jmp_buf place);
long two_double(long value);
long main_add(long value);
long one_is_at_end(long stream);

#if IN_TWO
long two_double(long value)
{
    char text[32];
    snprintf(text, sizeof text, "%ld", 2 * value);
    return atol(text);
}
#endif

#if IN_ONE
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static long total;

static void begin(void)
{
    total = 1;
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

long one_compute(long rounds)
{
    long sum = 0;
    pthread_once(&once, begin);
    for (long round = 0; round < rounds; round++) {
        int *numbers = calloc(1000, sizeof *numbers);
        for (int i = 0; i < 1000; i++)
            numbers[i] = i * 7919 % 1000;
        qsort(numbers, 1000, sizeof *numbers, compare);
        char *text = strdup("99999999999999999999");
        errno = 0;
        sum += strtol(text, NULL, 10) > 0 && errno == ERANGE;
        sum += close(-1) == -1 && errno == EBADF;
        sum += numbers[round] + two_double(round) + main_add(round) + lround(cbrt((double)round));
        int first, second;
        char cut[8];
        volatile size_t room = 2;
        sum += sscanf(text, "%1d%*s%d", &first, &second) +
               snprintf(cut, room, "%c%s%c", 'a', text, 'z');
        free(realloc(text, 64 * KIB));
        free(numbers);
        pthread_mutex_lock(&lock);
        total++;
        pthread_mutex_unlock(&lock);
    }
    volatile size_t vast = SIZE_MAX / 2;
    void *none = malloc(vast);
    OPAQUE(none);
    CHECK(!none && errno == ENOMEM);
    free(none);
    char *mapped = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapped[0] = 1;
    CHECK(munmap(mapped, MIB) == 0);
    return sum;
}

static void say_total(void)
{
    printf("total %ld\n", total);
}

static void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stdout, format, arguments);
    va_end(arguments);
}

void one_use_state(FILE *input, bool has_threads)
{
    char line[64] = "", word[4] = "";
    struct tm date;
    char *block = malloc(MIB);
    CHECK(fread(block, 1, MIB, input) == 6 && fseek(input, 0, SEEK_SET) == 0);
    free(block);
    CHECK(fread(word, 1, 3, input) == 3 && fgets(line, sizeof line, input) && getc(input) == EOF);
    say("%s|%s|%d%% new %5.1f %d %d %d %d %s\n", word, line, 1, 2.5, 3, 4, 5, 6, strerror(ENOENT));
    (void)!bindtextdomain("one", "/usr/share/locale");
    say("%s %s\n", dgettext("one", "message"), dngettext(NULL, "thing", "things", 2));
    strftime(line, sizeof line, "%F\n", gmtime_r(&(time_t){1000000000}, &date));
    fputs(line, stdout);
    fprintf(stdout, "%d %d %d %d %d %d %d done\n", 1, 2, 3, 4, 5, 6, 7);
    FILE *own = fopen("/dev/zero", "rb");
    CHECK(own && getc(own) == 0 && (has_threads || fclose(own) == 0));
    atexit(say_total);
}

long one_is_at_end(long stream)
{
    return feof((FILE *)stream) != 0;
}

void one_give_up(jmp_buf place)
{
    static jmp_buf *own;
    own = malloc(sizeof *own);
    if (!setjmp(*own))
        longjmp(*own, 1);
    longjmp(place, 2);
}
#endif

#if IN_MAIN
static volatile long ticks;

long main_add(long value)
{
    return value + 1;
}

static void tick(UNUSED int number)
{
    ticks += one_add(0, 1);
}

static void *work(UNUSED void *unused)
{
    return (void *)one_compute(20);
}

/* The runtime looks for the stream in libc's list, and has to wait for its lock. */
static void ask_while_locked(FILE *stream)
{
    extern void _IO_list_lock(void), _IO_list_unlock(void);
    _IO_list_lock();
    pthread_t asker = start_thread(one_is_at_end, (long)stream);
    for (long until = ticks + 10; ticks < until;)
        pause();
    _IO_list_unlock();
    printf("%ld\n", join_thread(asker));
}

int main(int count, UNUSED char **arguments)
{
    pthread_t threads[3];
    for (int i = 0; i < 3 * (count > 1); i++)
        pthread_create(&threads[i], NULL, work, NULL);
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    printf("%ld\n", one_compute(50));
    void *result;
    for (int i = 0; i < 3 * (count > 1); i++)
        printf("%ld\n", pthread_join(threads[i], &result) ?: (long)result);
    while (ticks < 3)
        one_use_stack(64 * KIB);
    FILE *input = tmpfile();
    fputs("onetwo", input);
    rewind(input);
    if (count > 1)
        start_thread(wait_forever, 0);
    one_use_state(input, count > 1);
    if (count > 1)
        ask_while_locked(input);
    static jmp_buf place;
    if (!setjmp(place))
        one_give_up(place);
    return 0;
}
#endif

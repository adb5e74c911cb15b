/* Uses the C library as code from CheriBSD's headers does: with its layouts, macros and numbers. */
#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : __assert(__func__, __FILE__, __LINE__, #condition))

typedef struct {
    unsigned char *position;
    int readable, writable;
    short flags, descriptor;
    unsigned char *buffer;
    int buffer_size;
    _Alignas(void *) int line_limit;
} FILE;

struct runes {
    char names[40];
    void *functions[2];
    int invalid;
    unsigned long classes[256];
    int lower[256], upper[256];
};

extern FILE *__stdinp, *__stdoutp;
extern const struct runes *_CurrentRuneLocale;
void __assert(const char *function, const char *file, int line, const char *claim);
int *__error(void), __srget(FILE *file), __swbuf(int byte, FILE *file), fclose(FILE *file);
int open(const char *path, int flags, ...), fprintf(FILE *file, const char *format, ...);
int clock_gettime(int clock, long time[2]), atexit(void (*function)(void)), stat(void);
int pthread_mutex_lock(void **mutex), pthread_mutex_unlock(void **mutex);
FILE *fopen(const char *path, const char *mode), *fdopen(int descriptor, const char *mode);
void perror(const char *text), imported_with_version(void);

static int get(FILE *file)
{
    return --file->readable < 0 ? __srget(file) : *file->position++;
}

static void put(int byte, FILE *file)
{
    if (--file->writable >= 0 || (file->writable >= file->line_limit && byte != '\n'))
        *file->position++ = (unsigned char)byte;
    else
        __swbuf(byte, file);
}

static void check_streams(void)
{
    enum {
        WRITE_CREATE_TRUNCATE = 0x601,
        HAS_ENDED = 0x20
    };
    FILE *file = fdopen(open("made", WRITE_CREATE_TRUNCATE, 0600), "w");
    CHECK(file && file->descriptor == 3 && fprintf(file, "%s %d", "up", 7) == 4);
    put('\n', file);
    CHECK(fclose(file) == 0 && (file = fopen("made", "r")));
    for (int byte; (byte = get(file)) >= 0;)
        put(_CurrentRuneLocale->upper[byte], __stdoutp);
    CHECK(file->flags & HAS_ENDED);
}

static void check_errors(void)
{
    char name[300] = "";
    for (unsigned i = 0; i < sizeof name - 1; i++)
        name[i] = 'x';
    for (int i = 0; i < 2; i++) {
        *__error() = 0;
        CHECK(!fopen(name, "r") && *__error() == 63 && *__error() == 63);
    }
    perror("long");
    CHECK(open("made", 0x10) == -1 && *__error() == 22);
}

int main(int count, char **words)
{
    long time[2];
    void *mutex = 0;
    imported_with_version();
    if (count > 1 && *words[1])
        return stat();
    check_streams();
    check_errors();
    CHECK(_CurrentRuneLocale->classes['b'] == 0x4005190b);
    CHECK(_CurrentRuneLocale->classes['\t'] == 0x24200);
    CHECK(clock_gettime(4, time) == 0 && time[0] < 1000000000);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_mutex_lock(&mutex) == 11);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
    return atexit((void (*)(void))1);
}

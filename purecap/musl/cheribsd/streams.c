/*
 * FreeBSD's getc, putc, feof and their like are macros that look into a FILE. So a program is given
 * one that is laid out as they expect, with no room in its buffer, which sends them to functions.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define HAS_ENDED 0x20
#define HAS_FAILED 0x40

struct stream {
    unsigned char *position;
    int readable, writable;
    short flags, descriptor;
    struct {
        unsigned char *base;
        int size;
    } buffer;
    int line_limit;
    /* The macros know only those above. */
    FILE *file;
};

static struct stream input, output = {.descriptor = 1}, errors = {.descriptor = 2};
struct stream *cheribsd___stdinp = &input, *cheribsd___stdoutp = &output,
              *cheribsd___stderrp = &errors;
int cheribsd___isthreaded;

static short flags_of(FILE *file)
{
    return (feof(file) ? HAS_ENDED : 0) | (ferror(file) ? HAS_FAILED : 0);
}

/* The clearerr macro changes the flags with no call. */
static FILE *enter(struct stream *stream)
{
    if (!stream->file)
        stream->file = stream == &input ? stdin : stream == &output ? stdout : stderr;
    if (!stream->flags)
        clearerr(stream->file);
    return stream->file;
}

static void leave(struct stream *stream)
{
    stream->readable = stream->writable = 0;
    stream->flags = flags_of(stream->file);
}

/* The value of `call`, in which `file` is the stream's. */
#define WITH(stream, call)                                                                         \
    ({                                                                                             \
        FILE *file = enter(stream);                                                                \
        __auto_type result = call;                                                                 \
        leave(stream);                                                                             \
        result;                                                                                    \
    })

/* Each has a parameter called `stream`. */
#define PASS_ON(type, name, parameters, call)                                                      \
    type cheribsd_##name parameters                                                                \
    {                                                                                              \
        return WITH(stream, call);                                                                 \
    }
#define PASS_ON_LIST(name, parameters, stream, function)                                           \
    int cheribsd_##name parameters                                                                 \
    {                                                                                              \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        int count = WITH(stream, function(file, format, list));                                    \
        va_end(list);                                                                              \
        return count;                                                                              \
    }
#define STREAM struct stream *stream

/* clang-format off */
PASS_ON(int, __srget, (STREAM), getc(file))
PASS_ON(int, fgetc, (STREAM), getc(file))
PASS_ON(int, getc, (STREAM), getc(file))
PASS_ON(int, getc_unlocked, (STREAM), getc(file))
PASS_ON(int, ungetc, (int byte, STREAM), ungetc(byte, file))
PASS_ON(int, __swbuf, (int byte, STREAM), putc(byte, file))
PASS_ON(int, fputc, (int byte, STREAM), putc(byte, file))
PASS_ON(int, putc, (int byte, STREAM), putc(byte, file))
PASS_ON(int, putc_unlocked, (int byte, STREAM), putc(byte, file))
PASS_ON(char *, fgets, (char *text, int size, STREAM), fgets(text, size, file))
PASS_ON(int, fputs, (const char *text, STREAM), fputs(text, file))
PASS_ON(size_t, fread, (void *to, size_t size, size_t count, STREAM), fread(to, size, count, file))
PASS_ON(size_t, fwrite, (const void *from, size_t size, size_t count, STREAM),
        fwrite(from, size, count, file))
PASS_ON(ssize_t, getline, (char **line, size_t *size, STREAM), getline(line, size, file))
PASS_ON(ssize_t, getdelim, (char **line, size_t *size, int end, STREAM),
        getdelim(line, size, end, file))
PASS_ON(int, vfprintf, (STREAM, const char *format, va_list list), vfprintf(file, format, list))
PASS_ON(int, vfscanf, (STREAM, const char *format, va_list list), vfscanf(file, format, list))
PASS_ON(int, feof, (STREAM), feof(file))
PASS_ON(int, ferror, (STREAM), ferror(file))
PASS_ON(int, fileno, (STREAM), fileno(file))
PASS_ON(int, clearerr, (STREAM), (clearerr(file), 0))
PASS_ON(int, rewind, (STREAM), (rewind(file), 0))
PASS_ON(int, fseek, (STREAM, long offset, int from), fseek(file, offset, from))
PASS_ON(int, fseeko, (STREAM, long offset, int from), fseek(file, offset, from))
PASS_ON(int, fsetpos, (STREAM, const long *place), fseek(file, *place, SEEK_SET))
PASS_ON(long, ftell, (STREAM), ftell(file))
PASS_ON(long, ftello, (STREAM), ftell(file))
PASS_ON(int, fgetpos, (STREAM, long *place), (*place = ftell(file)) < 0 ? -1 : 0)
PASS_ON(int, setvbuf, (STREAM, char *room, int mode, size_t size), setvbuf(file, room, mode, size))
PASS_ON(int, setbuf, (STREAM, char *room), setvbuf(file, NULL, room ? _IOFBF : _IONBF, 0))
PASS_ON(int, setlinebuf, (STREAM), setvbuf(file, NULL, _IOLBF, 0))
PASS_ON_LIST(fprintf, (STREAM, const char *format, ...), stream, vfprintf)
PASS_ON_LIST(fscanf, (STREAM, const char *format, ...), stream, vfscanf)
PASS_ON_LIST(printf, (const char *format, ...), cheribsd___stdoutp, vfprintf)
PASS_ON_LIST(scanf, (const char *format, ...), cheribsd___stdinp, vfscanf)
/* clang-format on */

int cheribsd_vprintf(const char *format, va_list list)
{
    return cheribsd_vfprintf(cheribsd___stdoutp, format, list);
}

int cheribsd_vscanf(const char *format, va_list list)
{
    return cheribsd_vfscanf(cheribsd___stdinp, format, list);
}

int cheribsd_getchar(void)
{
    return cheribsd_getc(cheribsd___stdinp);
}

int cheribsd_putchar(int byte)
{
    return cheribsd_putc(byte, cheribsd___stdoutp);
}

int cheribsd_puts(const char *text)
{
    return cheribsd_fputs(text, cheribsd___stdoutp) < 0 ? EOF : cheribsd_putchar('\n');
}

int cheribsd_fflush(struct stream *stream)
{
    return stream ? WITH(stream, fflush(file)) : fflush(NULL);
}

static struct stream *stream_for(FILE *file)
{
    struct stream *stream = file ? calloc(1, sizeof *stream) : NULL;
    if (stream)
        *stream = (struct stream){.descriptor = fileno(file), .file = file};
    else if (file)
        fclose(file);
    return stream;
}

struct stream *cheribsd_fopen(const char *path, const char *mode)
{
    return stream_for(fopen(path, mode));
}

struct stream *cheribsd_fdopen(int descriptor, const char *mode)
{
    return stream_for(fdopen(descriptor, mode));
}

struct stream *cheribsd_fmemopen(void *bytes, size_t size, const char *mode)
{
    return stream_for(fmemopen(bytes, size, mode));
}

struct stream *cheribsd_tmpfile(void)
{
    return stream_for(tmpfile());
}

static void release(struct stream *stream)
{
    if (stream != &input && stream != &output && stream != &errors)
        free(stream);
}

struct stream *cheribsd_freopen(const char *path, const char *mode, struct stream *stream)
{
    if (!freopen(path, mode, enter(stream))) {
        release(stream);
        return NULL;
    }
    stream->flags = 0;
    return stream;
}

int cheribsd_fclose(struct stream *stream)
{
    int result = fclose(enter(stream));
    release(stream);
    return result;
}

#include "tools/cheritree/report/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "policy/files/visible.h"
#include "policy/utf8.h"

#define IN_ITS_PLACE "***"
/* Shorter bytes occur in most names by chance. */
#define SHORTEST_WITHHELD sizeof IN_ITS_PLACE

static LIST(char *) withheld;

static _Noreturn void cannot_write(const struct output *output)
{
    int error = errno;
    if (output->temporary)
        unlink(output->temporary);
    refuse("cannot write %s: %s", output->path, strerror(error));
}

static bool is_same_file(const struct stat *left, const struct stat *right)
{
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

void output_protect(const char *path, const char *other)
{
    struct stat left, right;
    if (stat(path, &left) == 0
            ? S_ISREG(left.st_mode) && stat(other, &right) == 0 && is_same_file(&left, &right)
            : strcmp(path, other) == 0)
        refuse("%s: it is named twice, and writing the report would destroy it", path);
}

static bool is_standard_output(const char *path)
{
    struct stat named, standard;
    return strcmp(path, "-") == 0 ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            is_same_file(&named, &standard));
}

static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

struct output output_start(const char *path)
{
    struct output output = {.file = stdout, .path = path};
    if (is_standard_output(path))
        return output;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists || S_ISREG(status.st_mode)) {
        /* A link is followed, not replaced. */
        output.destination = policy_checked(exists ? realpath(path, NULL) : strdup(path));
        output.temporary = policy_format("%s.%d.part", output.destination, getpid());
    }
    output.file = output.temporary ? fopen(output.temporary, "wxe") : fopen(path, "we");
    if (!output.file)
        cannot_write(&(struct output){.path = path});
    if (exists && output.temporary)
        fchmod(fileno(output.file), status.st_mode);
    return output;
}

void output_try(const char *path)
{
    if (is_standard_output(path) || is_stream(path))
        return;
    struct output output = output_start(path);
    fclose(output.file);
    if (output.temporary)
        unlink(output.temporary);
    free(output.temporary);
    free(output.destination);
}

void put_standard_output(const char *text)
{
    if (fputs(text, stdout) == EOF || fflush(stdout) != 0 || ferror(stdout))
        cannot_write(&(struct output){.path = "standard output"});
}

void output_finish(struct output *output)
{
    if (output->file == stdout)
        return;
    if (ferror(output->file) || fclose(output->file) != 0 ||
        (output->temporary && rename(output->temporary, output->destination) != 0))
        cannot_write(output);
    free(output->temporary);
    free(output->destination);
}

void output_withhold(const char *bytes, size_t size)
{
    if (size >= SHORTEST_WITHHELD && !memchr(bytes, '\0', size))
        list_add(&withheld, policy_format("%.*s", (int)size, bytes));
}

char *output_without_secrets(const char *name)
{
    char *text = policy_format("%s", name);
    list_each (secret, &withheld) {
        size_t size = strlen(*secret);
        for (char *at = text; (at = strstr(at, *secret)); at += strlen(IN_ITS_PLACE)) {
            memmove(at + strlen(IN_ITS_PLACE), at + size, strlen(at + size) + 1);
            memcpy(at, IN_ITS_PLACE, sizeof IN_ITS_PLACE - 1);
        }
    }
    return text;
}

static char *shown(const char *name)
{
    char *harmless = output_without_secrets(name), *text = visible(harmless);
    free(harmless);
    return text;
}

void put_name(FILE *file, const char *name, int width)
{
    char *text = shown(name);
    for (const char *at = text; *at; at++)
        width -= !policy_utf8_continues(*at);
    fprintf(file, "%s%*s", text, width > 0 ? width : 0, "");
    free(text);
}

void put_xml(FILE *file, const char *name)
{
    char *text = shown(name);
    for (const char *at = text; *at; at++)
        if (strchr("<>&\"'", *at))
            fprintf(file, "&#%d;", *at);
        else
            fputc(*at, file);
    free(text);
}

void put_json(FILE *file, const char *name)
{
    char *harmless = name ? output_without_secrets(name) : NULL;
    cJSON *json = json_name(harmless);
    free(harmless);
    char *text = cJSON_PrintUnformatted(json);
    for (const char *at = text; *at; at++)
        if (*at == '<')
            fputs("\\u003c", file);
        else
            fputc_unlocked(*at, file);
    free(text);
    cJSON_Delete(json);
}

struct size_text size_text(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 999.5; unit++)
        amount /= 1000;
    int decimals = !unit || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
    struct size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", decimals, amount, units[unit]);
    return size;
}

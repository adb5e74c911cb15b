#include "tools/cheritree/symbols.h"

#include <string.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/ranges.h"

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

void symbols_read(definition_list *symbols, Dwfl_Module *module)
{
    list_grow(symbols, 1);
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &start, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF || section == SHN_ABS ||
            section == (GElf_Word)-1)
            continue;
        uint8_t type = GELF_ST_TYPE(symbol.st_info);
        start = type == STT_TLS ? symbol.st_value : start;
        if (type != STT_SECTION && type != STT_FILE)
            list_add(symbols, {start, start + symbol.st_size, name, type,
                               GELF_ST_BIND(symbol.st_info) != STB_LOCAL});
    }
}

static int compare_symbols(const void *left, const void *right)
{
    const struct definition *a = left, *b = right;
    int order = compare_ranges(a, b);
    order = order ? order : b->is_global - a->is_global;
    order = order ? order : (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    order = order ? order : (int)strcspn(a->name, "@") - (int)strcspn(b->name, "@");
    return order ? order : strcmp(a->name, b->name);
}

void symbols_sort(definition_list *symbols)
{
    list_sort_by(symbols, compare_symbols);
}

static char *for_people(const char *name, size_t length)
{
    char *plain = policy_format("%.*s", (int)length, name);
    int status;
    char *demangled = text_after(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, &status) : NULL;
    if (demangled)
        free(plain);
    return demangled ? demangled : plain;
}

char *symbol_for_people(const char *name)
{
    return for_people(name, strcspn(name, "@"));
}

/* A part that was split off, such as NAME.cold, is no copy: calls do not start there. */
static bool ends_name(const char *rest)
{
    if (!*rest || *rest == '@')
        return true;
    return *rest == '.' && !strstr(rest, ".cold") && !strstr(rest, ".part.");
}

/* The colon after OBJECT, or NULL. */
static const char *colon_in(const char *wanted)
{
    const char *colon = strchr(wanted, ':');
    return colon && colon[1] != ':' ? colon : NULL;
}

bool names_an_object(const char *wanted)
{
    return colon_in(wanted);
}

/* A template's return type comes before its name, and its arguments or a tag may follow. */
static bool demangled_matches(const char *text, const char *wanted)
{
    size_t length = strlen(wanted);
    const char *start = strstr(text, wanted);
    if (!start || (start != text && (start[-1] != ' ' || start[length] != '<' ||
                                     memchr(text, '(', (size_t)(start - text)))))
        return false;
    const char *rest = start + length;
    if (*rest == '<') {
        int depth = 0;
        do
            depth += (*rest == '<') - (*rest == '>');
        while (*++rest && depth);
    }
    return !*rest || strcmp(rest, " const") == 0 || (strchr("([", *rest) && !strstr(rest, ")::"));
}

bool symbol_matches(const char *name, const char *object, const char *wanted)
{
    const char *colon = colon_in(wanted);
    size_t length = colon ? (size_t)(colon - wanted) : 0;
    /* libz and libz.so name libz.so.1 too. */
    if (colon &&
        (strncmp(object, wanted, length) != 0 || (object[length] && object[length] != '.')))
        return false;
    wanted = colon ? colon + 1 : wanted;
    if (strncmp(name, wanted, strlen(wanted)) == 0)
        return ends_name(name + strlen(wanted));
    length = strcspn(name, ".@");
    if (!text_after(name, "_Z") || !ends_name(name + length))
        return false;
    char *text = for_people(name, length);
    bool matches = demangled_matches(text, wanted);
    free(text);
    return matches;
}

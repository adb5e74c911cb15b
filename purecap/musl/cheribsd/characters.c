/* FreeBSD's <ctype.h> reads a table in line. This is that table for the "C" locale. */
#include <ctype.h>
#include <stddef.h>
#include <string.h>

#define TABLE_SIZE 256
#define ONE_COLUMN_WIDE 0x40000000
#define IS_NUMBER 0x400000
#define FIRST_CLASS 0x100 /* Below it is a hexadecimal digit's value. */

struct rune_locale {
    char magic[8], encoding[32];
    void (*unused[2])(void);
    int invalid;
    unsigned long classes[TABLE_SIZE];
    int lower[TABLE_SIZE], upper[TABLE_SIZE];
};

struct rune_locale cheribsd__DefaultRuneLocale = {.magic = "RuneMagi", .encoding = "NONE"};
const struct rune_locale *cheribsd__CurrentRuneLocale = &cheribsd__DefaultRuneLocale;
int cheribsd___mb_sb_limit = TABLE_SIZE;

__attribute__((constructor)) static void fill_table(void)
{
    /* In the order of their bits. */
    static int (*const tests[])(int) = {isalpha, iscntrl, isdigit,  isgraph, islower, ispunct,
                                        isspace, isupper, isxdigit, isblank, isprint};
    struct rune_locale *table = &cheribsd__DefaultRuneLocale;
    for (int byte = 0; byte < TABLE_SIZE; byte++) {
        for (size_t i = 0; i < sizeof tests / sizeof *tests; i++)
            table->classes[byte] |= tests[i](byte) ? FIRST_CLASS << i : 0;
        if (isxdigit(byte))
            table->classes[byte] |=
                isdigit(byte) ? IS_NUMBER | (byte - '0') : tolower(byte) - 'a' + 10;
        table->classes[byte] |= isprint(byte) ? ONE_COLUMN_WIDE : 0;
        table->lower[byte] = tolower(byte);
        table->upper[byte] = toupper(byte);
    }
}

/* These three are for what lies past the table. */
unsigned long cheribsd____runetype(int character)
{
    return 0;
}

int cheribsd____tolower(int character)
{
    return character;
}

int cheribsd____toupper(int character)
{
    return character;
}

/* There is no environment, so "" is "C" too. */
char *cheribsd_setlocale(int category, const char *name)
{
    return !name || !*name || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0 ? "C" : NULL;
}

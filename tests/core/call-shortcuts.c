#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

#include "tests/support/harness.h"

/* Each returns one more than its argument, unless something has taken its place. */
callback_fn one_exported, one_interposed;
callback_fn one_via_plt, one_via_interposed, one_via_direct;
callback_fn *one_local_address(void);
bool one_skips_entry(void), one_hook_slot(callback_fn *replacement);

#if IN_ONE
static const uint8_t *return_address;

/* It leaves room for a patch, and keeps a call out of the bytes that a gate's jump takes. */
#define FILLER __asm__ volatile("nopl 0x100(%rax); nopl 0x100(%rax); nopl 0x100(%rax)")
static inline __attribute__((always_inline)) long add_one(long value)
{
    FILLER;
    return_address = __builtin_return_address(0);
    return value + 1;
}

__attribute__((noinline)) long one_exported(long value)
{
    return add_one(value);
}

__attribute__((noinline)) long one_interposed(long value)
{
    return add_one(value);
}

__attribute__((noinline, visibility("hidden"))) long one_local(long value)
{
    return add_one(value);
}

long one_via_plt(long value)
{
    FILLER;
    return one_exported(value) * 2;
}

long one_via_interposed(long value)
{
    FILLER;
    return one_interposed(value) * 2;
}

long one_via_direct(long value)
{
    FILLER;
    return one_local(value) * 2;
}

callback_fn *one_local_address(void)
{
    return one_local;
}

/* Whether the latest call led straight out of every object, which is to the gates. */
bool one_skips_entry(void)
{
    int32_t distance;
    memcpy(&distance, return_address - sizeof distance, sizeof distance);
    Dl_info found;
    return return_address[-5] == 0xe8 && !dladdr(return_address + distance, &found);
}

/* As a library that hooks the GOT does it. */
bool one_hook_slot(callback_fn *replacement)
{
    Dl_info info;
    struct link_map *map;
    CHECK(dladdr1(one_local, &info, (void **)&map, RTLD_DL_LINKMAP));
    uintptr_t tags[DT_NUM] = {0};
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag; entry++)
        if (entry->d_tag < DT_NUM)
            tags[entry->d_tag] = entry->d_un.d_val;
    const uintptr_t tables[][2] = {{tags[DT_JMPREL], tags[DT_PLTRELSZ]},
                                   {tags[DT_RELA], tags[DT_RELASZ]}};
    for (int i = 0; i < 2; i++)
        for (const Elf64_Rela *row = (void *)tables[i][0];
             (uintptr_t)row < tables[i][0] + tables[i][1]; row++) {
            const Elf64_Sym *symbol = (Elf64_Sym *)tags[DT_SYMTAB] + ELF64_R_SYM(row->r_info);
            if (strcmp((char *)tags[DT_STRTAB] + symbol->st_name, "one_exported") != 0)
                continue;
            callback_fn **slot = (void *)(map->l_addr + row->r_offset);
            if (tags[DT_FLAGS] & DF_BIND_NOW || i)
                CHECK(mprotect((void *)((uintptr_t)slot & -4096), 4096, PROT_READ | PROT_WRITE) ==
                      0);
            *slot = replacement;
            return true;
        }
    return false;
}
#endif

#if IN_MAIN
__asm__(".globl one_interposed; .set one_interposed, interposer");
__attribute__((used)) static long interposer(long value)
{
    return value + 50;
}
static long replacement(long value)
{
    return value + 100;
}

static void patch(callback_fn *function)
{
    static const uint8_t return_seven[] = {0xb8, 7, 0, 0, 0, 0xc3};
#ifdef THROUGH_PROC
    int fd = open("/proc/self/mem", O_WRONLY);
    CHECK(pwrite(fd, return_seven, sizeof return_seven, (off_t)function) == sizeof return_seven);
#else
    uintptr_t page = (uintptr_t)function & -4096;
    CHECK(mprotect((void *)page, (uintptr_t)function + 16 - page,
                   PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    memcpy(function, return_seven, sizeof return_seven);
#endif
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    const char *side = getenv("UNDER_CLOISON");
    for (int round = 0; round < 2; round++) {
        CHECK(one_via_plt(1) == 4 && (!side || one_skips_entry() == (*side == 'y')));
        CHECK(one_via_direct(1) == 4 && (!side || one_skips_entry() == (*side == 'y')));
        CHECK(one_via_interposed(1) == 102);
    }
    if (strcmp(arguments[1], "slot") == 0) {
        CHECK(one_hook_slot(replacement) && one_via_plt(1) == 202);
        return 0;
    }
    patch(one_local_address());
    patch(dlsym(RTLD_DEFAULT, "one_exported"));
    CHECK(one_via_plt(1) == 14 && one_via_direct(1) == 14);
}
#endif

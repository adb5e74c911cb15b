// ./main WHERE: after the program has thrown, libone's destructor or handler writes its secret.
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>

extern "C" void one_call_thrower(const char *where, int *secret, void (*thrower)());
extern "C" void one_forge(const void *const *forged);

#if IN_ONE
struct Writer {
    volatile int *target;
    ~Writer()
    {
        *target = 1;
    }
};

// Its unwind table says that it returns into the program, wherever `forged` points.
extern "C" void call_with_false_table(void (*function)(), const void *forged);
__asm__(".text; call_with_false_table: .cfi_startproc; push %rbx; mov %rsi, %rbx\n"
        ".cfi_escape 0x0f, 3, 0x73, 0, 0x06\n"
        ".cfi_escape 0x10, 16, 2, 0x73, 8\n"
        "call *%rdi; ud2; .cfi_endproc");

void one_forge(const void *const *forged)
{
    call_with_false_table([] { throw 0; }, forged);
}

void one_call_thrower(const char *where, int *secret, void (*thrower)())
{
    std::string place = std::string(where) + std::string(100, ' ');
    // An unwinder that has never thrown cannot take part in another's exception.
    try {
        throw 0;
    } catch (int) {
    }
    int own = 0;
    Writer writer{place.find("destructor") == 0 ? secret : &own};
    try {
        thrower();
    } catch (const std::exception &error) {
        if (std::strcmp(error.what(), "thrown") != 0)
            return;
        if (place.find("handler") == 0)
            *static_cast<volatile int *>(secret) = 1;
        throw;
    }
}
#endif

#if IN_MAIN
int secret;

// The stack pointer and the return address of a call that was made under a handler.
static const void *place[2];

static __attribute__((noinline)) void note_place()
{
    place[0] = __builtin_dwarf_cfa();
    place[1] = __builtin_return_address(0);
    if (secret)
        throw 0;
}

int main(int, char **words)
{
    if (std::strcmp(words[1], "false-table") == 0) {
        try {
            note_place();
        } catch (int) {
            return std::puts("reached") < 0;
        }
        one_forge(place);
    }
    try {
        one_call_thrower(words[1], &secret, [] { throw std::runtime_error("thrown"); });
    } catch (const std::exception &error) {
        if (std::strcmp(error.what(), "thrown") == 0)
            std::puts(secret || std::strcmp(words[1], "nowhere") == 0 ? "reached" : "unchanged");
    }
}
#endif

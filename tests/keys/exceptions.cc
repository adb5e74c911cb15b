// ./main WHERE: after the program has thrown, libone's destructor or handler writes its secret.
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>

extern "C" void one_call_thrower(const char *where, int *secret, void (*thrower)());

#if IN_ONE
struct Writer {
    volatile int *target;
    ~Writer()
    {
        *target = 1;
    }
};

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
static int secret;

int main(int, char **words)
{
    try {
        one_call_thrower(words[1], &secret, [] { throw std::runtime_error("thrown"); });
    } catch (const std::exception &error) {
        if (std::strcmp(error.what(), "thrown") == 0)
            std::puts(secret || std::strcmp(words[1], "nowhere") == 0 ? "reached" : "unchanged");
    }
}
#endif

// Uses a block after it was freed. Wrappers in two other libraries allocate and free it.
#include <cstdlib>
#include <pthread.h>

namespace store
{
char *allocate(std::size_t size);
void release(char *block);
char *make_record(std::size_t size);
void drop_record(char *record);
int first_byte(const char *record);
extern volatile long live;
} // namespace store

#if IN_TWO
volatile long store::live;

static inline char *checked(std::size_t size)
{
    char *block = static_cast<char *>(std::malloc(size));
    if (!block)
        std::abort();
    return block;
}

char *store::allocate(std::size_t size)
{
    char *block = checked(size);
    live = live + 1;
    return block;
}

void store::release(char *block)
{
    std::free(block);
    live = live - 1;
}
#endif

#if IN_ONE
char *store::make_record(std::size_t size)
{
    char *record = allocate(size);
    record[0] = 1;
    return record;
}

void store::drop_record(char *record)
{
    release(record);
    __asm__ volatile("");
}

int store::first_byte(const char *record)
{
    return record[0] + 1;
}
#endif

#if IN_MAIN
static char *volatile record;

__attribute__((noinline)) static void load(std::size_t size)
{
    record = store::make_record(size);
}

__attribute__((noinline)) static void unload()
{
    store::drop_record(record);
    __asm__ volatile("");
}

static void *misuse(void *given)
{
    std::size_t size = std::strtoul(static_cast<char *>(given), nullptr, 10);
    // The same calls from other lines come first, and must not be taken for those below.
    load(size);
    unload();
    load(size);
    unload();
    return record + store::first_byte(record);
}

// usage: main SIZE [thread]
int main(int count, char **arguments)
{
    pthread_t thread;
    if (count > 2)
        return pthread_create(&thread, nullptr, misuse, arguments[1]) ||
               pthread_join(thread, nullptr);
    return !misuse(arguments[1]);
}
#endif

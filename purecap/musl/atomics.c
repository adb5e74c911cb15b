/* What clang calls for an atomic object of over 16 bytes. With one thread, plain copies will do. */
#include <stdbool.h>
#include <string.h>

/* Clang keeps these names for its own built-in functions. */
void load(size_t size, void *object, void *result, int order) __asm__("__atomic_load");
void store(size_t size, void *object, void *value, int order) __asm__("__atomic_store");
void exchange(size_t size, void *object, void *value, void *result,
              int order) __asm__("__atomic_exchange");
bool compare_exchange(size_t size, void *object, void *expected, void *value, int order,
                      int failure_order) __asm__("__atomic_compare_exchange");
bool is_lock_free(size_t size, void *object) __asm__("__atomic_is_lock_free");

void load(size_t size, void *object, void *result, int order)
{
    memmove(result, object, size);
}

void store(size_t size, void *object, void *value, int order)
{
    memmove(object, value, size);
}

/* `value` and `result` may be one place. */
void exchange(size_t size, void *object, void *value, void *result, int order)
{
    _Alignas(void *) char old[size];
    memcpy(old, object, size);
    memmove(object, value, size);
    memcpy(result, old, size);
}

bool compare_exchange(size_t size, void *object, void *expected, void *value, int order,
                      int failure_order)
{
    bool is_expected = memcmp(object, expected, size) == 0;
    memmove(is_expected ? object : expected, is_expected ? value : object, size);
    return is_expected;
}

bool is_lock_free(size_t size, void *object)
{
    return false;
}

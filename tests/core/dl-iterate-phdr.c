#include "tests/support/harness.h"

#include <link.h>

void one_list_objects(void);

static inline int print_object(struct dl_phdr_info *object, UNUSED size_t size, UNUSED void *data)
{
    printf("'%s' has %d segments\n", basename(object->dlpi_name), object->dlpi_phnum);
    return 0;
}

#if IN_ONE
void one_list_objects(void)
{
    dl_iterate_phdr(print_object, NULL);
}
#endif

#if IN_MAIN
int main(void)
{
    dl_iterate_phdr(print_object, NULL);
    CHECK(dlopen("libm.so.6", RTLD_NOW));
    one_list_objects();
}
#endif

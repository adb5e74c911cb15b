#include "rtld/purecap/lifetime.h"

#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "purecap/calls.h"
#include "rtld/purecap/execute.h"
#include "rtld/purecap/memory.h"
#include "rtld/purecap/target.h"
#include "rtld/purecap/trampoline.h"

struct auxiliary {
    uint64_t key;
    struct capability value;
};

_Static_assert(sizeof(struct auxiliary) == AUXILIARY_BYTES, "AUXILIARY_BYTES");

struct function_list {
    int64_t array, size; /* Dynamic tags. */
    bool is_last;
};

static const struct function_list first_constructors = {DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ,
                                                        false};
static const struct function_list constructors = {DT_INIT_ARRAY, DT_INIT_ARRAYSZ, false};
static const struct function_list destructors = {DT_FINI_ARRAY, DT_FINI_ARRAYSZ, true};

static const struct object **constructed;
static size_t constructed_count;

static void call(uint64_t address, const struct compartment *principal, bool is_last)
{
    struct capability function, result;
    trampoline_for(&function, part_at(address), address);
    if (is_last)
        execute_last_call(&function, principal);
    else
        execute_call(&function, principal, &result, 0);
}

static void call_list(const struct object *object, const struct function_list *list)
{
    struct range range =
        range_at(elf_value(&object->file, list->array), elf_value(&object->file, list->size));
    size_t count = (range.end - range.start) / CAPABILITY_BYTES;
    if (count > 0 &&
        (range.start % CAPABILITY_BYTES || !elf_has_segment(&object->file, range, PF_W)))
        refuse("%s: its list of constructors or destructors is damaged", object->facts.path);
    for (size_t i = 0; i < count; i++) {
        uint64_t slot =
            object->base + range.start + (list->is_last ? count - 1 - i : i) * CAPABILITY_BYTES;
        const struct compartment *holder = part_at(slot)->compartment;
        uint64_t address = execute_function_of((const struct capability *)slot, holder);
        if (!address)
            refuse("%s: a constructor or destructor is not a function", object->facts.path);
        call(address, holder, list->is_last);
    }
}

static uint64_t code_address(const struct object *object, uint64_t address, const char *what)
{
    if (!elf_has_segment(&object->file, range_at(address, 1), PF_X))
        refuse("%s: %s is outside its code", object->facts.path, what);
    return object->base + address;
}

static void call_tagged(const struct object *object, int64_t tag)
{
    if (elf_tag(&object->file, tag, 0))
        call(code_address(object, elf_value(&object->file, tag), "DT_INIT or DT_FINI"),
             object->parts[0].compartment, tag == DT_FINI);
}

static bool is_named(const struct object *object, const char *needed)
{
    return strcmp(object->name, needed) == 0 ||
           strcmp(text_file_name(object->facts.path), text_file_name(needed)) == 0;
}

/* Library N is listed as 2N under its name, and as 2N + 1 under its file's. */
static struct lookup index_libraries(void)
{
    struct lookup libraries = lookup_new(2 * object_count);
    for (size_t i = object_count - 1; i > 0; i--) {
        lookup_add(&libraries, lookup_key(text_file_name(objects[i].name)), 2 * i);
        lookup_add(&libraries, lookup_key(text_file_name(objects[i].facts.path)), 2 * i + 1);
    }
    return libraries;
}

/* After the libraries that it needs. */
static void construct(struct object *object, const struct lookup *libraries)
{
    if (object->is_initialized)
        return;
    object->is_initialized = true;
    for (size_t i = 0; i < object->facts.needed_count; i++)
        lookup_each (number, libraries, lookup_key(text_file_name(object->facts.needed[i])))
            if (is_named(&objects[number / 2], object->facts.needed[i]))
                construct(&objects[number / 2], libraries);
    constructed[constructed_count++] = object;
    call_tagged(object, DT_INIT);
    call_list(object, &constructors);
}

static void *give_memory(struct capability *to, size_t size)
{
    void *bytes = memory_take(size, CAPABILITY_BYTES, "the program's arguments");
    memory_describe(bytes, size, REGION_DATA, compartment_index(objects[0].parts[0].compartment));
    capability_over(to, bytes, size, target.permissions.variable);
    return bytes;
}

static void make_auxiliary_vector(struct capability *to, const char *arguments, size_t count)
{
    static const uint64_t keys[] = {AUXILIARY_ARGC, AUXILIARY_ARGV, AUXILIARY_ENVC, AUXILIARY_ENVV,
                                    AT_NULL};
    struct auxiliary *vector = give_memory(to, COUNT_OF(keys) * sizeof *vector);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        vector[i].key = keys[i];
    vector[0].value.address = count;
    struct capability *argv = give_memory(&vector[1].value, (count + 1) * sizeof *argv);
    give_memory(&vector[3].value, sizeof *argv);
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(arguments) + 1;
        memcpy(give_memory(&argv[i], size), arguments, size);
        arguments += size;
    }
}

void lifetime_start(const char *arguments, size_t count)
{
    uint64_t entry = code_address(objects, objects->file.header->e_entry, "its entry point");
    /*
     * CheriBSD's start-up code also insists on a function that runs the destructors, and on the
     * loader's record of the program. Here exit runs them, and these two are only addresses.
     */
    struct capability start, values[] = {{0}, {.address = 1}, {.address = 1}};
    trampoline_for(&start, part_at(entry), entry);
    make_auxiliary_vector(values, arguments, count);
    constructed = memory_array(const struct object *, object_count);
    struct lookup libraries = index_libraries();
    purecap_linked();
    call_list(objects, &first_constructors);
    construct(objects, &libraries);
    execute_call(&start, part_at(entry)->compartment, values, COUNT_OF(values));
    lifetime_exit((int)values->address, true);
}

void lifetime_exit(int status, bool runs_destructors)
{
    static bool is_exiting;
    runs_destructors &= !is_exiting;
    is_exiting = true;
    for (size_t i = constructed_count; runs_destructors && i-- > 0;) {
        call_list(constructed[i], &destructors);
        call_tagged(constructed[i], DT_FINI);
    }
    target_exit(status & 0xff);
}

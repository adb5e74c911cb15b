#include "tools/lib/boot/pack.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "formats/purecap/bundle.h"
#include "formats/purecap/embedded_policy.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "tools/lib/machine/machine.h"

#define COLORS_VARIABLE "CLOISON_HEAP_COLORS"
#define FEWEST_COLORS 1024UL
#define MOST_COLORS (1UL << 21)

uint32_t heap_flags(const char *kind)
{
    if (strcmp(kind, "colored") != 0 && strcmp(kind, "quarantine") != 0)
        refuse("--heap %s: the choices are colored and quarantine", kind);
    return strcmp(kind, "colored") == 0 ? BUNDLE_COLORED_HEAP | BUNDLE_HAS_COLORS : 0;
}

const struct policy_table *policy_of_files(const char *const *paths, size_t count)
{
    char *error;
    const struct policy_table *table = count ? policy_read_files(paths, count, &error) : NULL;
    if (count && !table)
        refuse("%s", error);
    return table;
}

char *loader_path(const Elf64_Ehdr *program)
{
    return policy_format("%s/loader", target_folder(program));
}

struct image image_read(const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0)
        refuse("%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        refuse("%s: it is not a regular file with something in it", path);
    char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        refuse("%s: %s", path, strerror(errno));
    close(fd);
    return (struct image){bytes, status.st_size};
}

static uint64_t append_aligned(byte_list *buffer, const void *bytes, size_t size)
{
    bytes_add(buffer, NULL, -buffer->count % BUNDLE_ALIGNMENT);
    return bytes_add(buffer, bytes, size);
}

static uint64_t append_text(byte_list *buffer, const char *text)
{
    return append_aligned(buffer, text, strlen(text) + 1);
}

struct image image_with_segment(struct image image, uint64_t address, struct image contents)
{
    Elf64_Ehdr header;
    memcpy(&header, image.bytes, sizeof header);
    byte_list buffer = {0};
    bytes_add(&buffer, image.bytes, image.size);
    Elf64_Phdr segment = {.p_type = PT_LOAD,
                          .p_flags = PF_R,
                          .p_offset = append_aligned(&buffer, contents.bytes, contents.size),
                          .p_vaddr = address,
                          .p_paddr = address,
                          .p_filesz = contents.size,
                          .p_memsz = contents.size};
    header.e_phoff =
        append_aligned(&buffer, image.bytes + header.e_phoff, header.e_phnum++ * sizeof segment);
    bytes_add(&buffer, &segment, sizeof segment);
    memcpy(buffer.items, &header, sizeof header);
    return (struct image){buffer.items, buffer.count};
}

static uint64_t color_count(void)
{
    const char *text = getenv(COLORS_VARIABLE);
    if (!text)
        return 0;
    unsigned long count = text_number(text);
    if (strcmp(text, policy_format("%lu", count)) != 0 || count < FEWEST_COLORS ||
        count > MOST_COLORS)
        refuse(COLORS_VARIABLE "=%s: on this target it must be a number from %lu to %lu", text,
               FEWEST_COLORS, MOST_COLORS);
    return count;
}

static void add_embedded_policy(byte_list *buffer, const struct elf_object *object,
                                struct bundle_file *file)
{
    const char *text = embedded_policy_text(object->file, object->file_size, object->segments,
                                            object->segment_count);
    if (!text)
        return;
    char *error;
    struct policy_table *table =
        policy_read(&(struct policy_source){object->path, text, strlen(text)}, 1, &error);
    if (!table)
        refuse("%s", error);
    file->policy_size = table->size;
    file->policy = append_aligned(buffer, table, table->size);
    free(table);
}

static struct image make_bundle(const struct packing *packing)
{
    struct bundle header = {.magic = BUNDLE_MAGIC,
                            .version = BUNDLE_VERSION,
                            .flags = packing->flags,
                            .colors = packing->flags & BUNDLE_COLORED_HEAP ? color_count() : 0,
                            .file_count = packing->objects.count};
    byte_list buffer = {0};
    bytes_add(&buffer, NULL, sizeof header + header.file_count * sizeof *header.files);
    for (size_t i = 0; i < header.file_count; i++) {
        const struct elf_object *object = &packing->objects.items[i];
        if (buffer.count + object->file_size > BUNDLE_MAX_BYTES)
            refuse(
                "%s: the program and its libraries exceed the %d MiB that the machine has for them",
                object->path, BUNDLE_MAX_BYTES >> 20);
        struct bundle_file file = {.path = append_text(&buffer, object->path),
                                   .size = object->file_size};
        file.real_path = append_text(&buffer, realpath(object->path, NULL) ?: object->path);
        file.offset = append_aligned(&buffer, object->file, object->file_size);
        add_embedded_policy(&buffer, object, &file);
        ((struct bundle *)buffer.items)->files[i] = file;
    }
    if (packing->policy) {
        header.policy_size = packing->policy->size;
        header.policy = append_aligned(&buffer, packing->policy, header.policy_size);
    }
    header.arguments = append_aligned(&buffer, "", 0);
    for (char *const *word = packing->arguments; *word; word++, header.argument_count++)
        bytes_add(&buffer, *word, strlen(*word) + 1);
    header.size = append_aligned(&buffer, "", 0);
    if (header.size > BUNDLE_MAX_BYTES)
        refuse("the files, policies and arguments exceed the %d MiB that the machine has for them",
               BUNDLE_MAX_BYTES >> 20);
    memcpy(buffer.items, &header, sizeof header);
    return (struct image){buffer.items, buffer.count};
}

struct image image_pack(const struct packing *packing)
{
    const Elf64_Ehdr *program = packing->objects.items[0].header;
    bool is_riscv = program->e_machine == EM_RISCV;
    if ((packing->flags & BUNDLE_COLORED_HEAP) && !is_riscv)
        refuse("--heap colored: Morello has no colored capabilities; use --heap quarantine");
    const char *path = loader_path(program);
    struct image loader = image_read(path);
    struct machine *trial =
        policy_checked(machine_new(is_riscv ? MACHINE_RISCV : MACHINE_MORELLO, NULL));
    const char *damage = machine_load(trial, loader.bytes, loader.size);
    if (damage)
        refuse("%s: %s", path, damage);
    machine_free(trial);
    return image_with_segment(loader, (is_riscv ? RISCV_RAM : MORELLO_RAM) + BUNDLE_OFFSET,
                              make_bundle(packing));
}

/* Reads the tables of a build's other outputs, where one policy may have matched other things. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cloison-inspect/model.h"

#define MOST_OPEN_FOLDERS 32

/* nftw passes no argument of the caller's. */
static struct model *reading;

static const char *soname_of(Elf *elf)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC)
            for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++)
                if (entry.d_tag == DT_SONAME)
                    return elf_strptr(elf, header.sh_link, entry.d_un.d_val);
    return NULL;
}

static int visit(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)position;
    if (type == FTW_DNR || type == FTW_NS)
        refuse("--with: cannot read %s", path);
    if (type != FTW_F || !S_ISREG(status->st_mode))
        return 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        refuse("--with: cannot read %s: %s", path, strerror(errno));
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    struct other_output output = {.name = policy_format("%s", text_file_name(path))};
    const char *problem;
    enum embed_status found =
        elf_kind(elf) == ELF_K_ELF ? embed_read(elf, &output.table, &problem) : EMBED_ABSENT;
    if (found == EMBED_INVALID)
        refuse("--with: %s: %s", path, problem);
    if (found == EMBED_FOUND) {
        const char *soname = soname_of(elf);
        output.name = soname ? policy_format("%s", soname) : output.name;
        list_add(&reading->other_outputs, output);
    }
    elf_end(elf);
    close(fd);
    return 0;
}

void load_other_outputs(struct model *model, const char *path)
{
    size_t before = model->other_outputs.count;
    char *resolved = realpath(path, NULL);
    reading = model;
    elf_version(EV_CURRENT);
    if (!resolved || nftw(resolved, visit, MOST_OPEN_FOLDERS, FTW_PHYS) != 0)
        refuse("--with %s: %s", path, strerror(errno));
    if (model->other_outputs.count == before)
        refuse("--with %s: nothing there was linked with a policy", path);
    free(resolved);
}

#include "launch/policy_folder.h"

#include <string.h>

#include "base/text.h"

static const struct named_policy *find(const struct session *session, const char *path)
{
    const char *end = (const char *)(session + 1) + session->policy_size;
    for (const char *at = end - session->folder_size; at < end;) {
        const struct named_policy *named = (const struct named_policy *)at;
        if (strcmp(named->name, text_file_name(path)) == 0)
            return named;
        at += sizeof *named + named->size;
    }
    return NULL;
}

bool policy_folder_choose(struct launch *launch, const struct session *session,
                          char *const *arguments)
{
    struct program *program = &launch->program;
    /* A program that starts again keeps its choice. */
    if (!session->folder_size || launch->start.policy_offset)
        return true;
    const char *operand = program->is_loader ? program_behind_loader(arguments) : NULL;
    const char *path = operand ? operand : program->path;
    const struct named_policy *named = find(session, program->first_name);
    named = named ? named : find(session, path);
    named = named ? named : find(session, program_resolve(path, launch->spare_path));
    launch->start.policy_offset =
        named ? (uint64_t)((const char *)(named + 1) - (const char *)(session + 1)) : 0;
    /* A script's policy is meant for the interpreter that env goes on to. */
    if (session->start.hands_policy_on)
        launch->start.policy_offset = session->start.policy_offset;
    launch->start.hands_policy_on = named && program->is_behind_script &&
                                    strcmp(text_file_name(path), "env") == 0 &&
                                    strcmp(named->name, "env") != 0;
    if (named && named->is_broken)
        program->refusal = (const char *)(named + 1);
    return !named || !named->is_broken;
}

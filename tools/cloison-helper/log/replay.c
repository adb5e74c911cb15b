#include "tools/cloison-helper/log/replay.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "policy/files/reader.h"
#include "policy/files/visible.h"
#include "policy/utf8.h"
#include "tools/cloison-helper/json.h"
#include "tools/cloison-helper/log/entry.h"

#define LONGEST_LINE (16 << 20)

/* The lessons of a line, from `first` up to the next line's. If it has a denial, that is first. */
struct line {
    size_t first;
    bool has_denial;
};

struct replay {
    const char *path, *program;
    size_t line_number, audited, enforced, unlearnable, outdated, dropped;
    lesson_list read;
    LIST(struct line) lines;
    cJSON *builds; /* The current one of each object. */
};

static _Noreturn void refuse_line(const struct replay *replay, const char *cause)
{
    refuse("%s:%lu: %s", replay->path, replay->line_number, cause);
}

static void add_lesson(struct replay *replay, const cJSON *record)
{
    struct lesson lesson;
    if (!log_lesson_of(record, &lesson))
        refuse_line(replay, "it has a kind of report that this release does not know");
    list_add(&replay->read, lesson);
}

static void read_entry(struct replay *replay, const cJSON *entry)
{
    const cJSON *version = member(entry, "version");
    const char *action = text_of(entry, "action"), *kind = text_of(entry, "kind");
    if (cJSON_IsNumber(version) && version->valuedouble != LOG_VERSION)
        refuse_line(replay, "the only version of the log that is known is 1");
    if (!cJSON_IsNumber(version) || !*action || !*kind)
        refuse_line(replay, "it is not a line that `cloison run --log` wrote");
    /* The notes of all programs are needed, since the log has each only once. */
    const char *program = text_of(entry, "program");
    bool is_wanted = !replay->program || strcmp(program, replay->program) == 0 ||
                     strcmp(text_file_name(program), replay->program) == 0;
    /* What was stopped may have been an attack. */
    replay->enforced +=
        is_wanted && (strcmp(action, "stopped") == 0 || strcmp(action, "failed") == 0);
    if (strcmp(action, "passed") != 0)
        return;
    bool is_learnable = !cJSON_IsFalse(member(entry, "learnable"));
    struct line line = {replay->read.count, is_wanted && is_learnable &&
                                                strcmp(kind, "stale") != 0 &&
                                                strcmp(kind, "notes") != 0};
    replay->audited += is_wanted;
    replay->unlearnable += is_wanted && !is_learnable;
    replay->dropped += cJSON_HasObjectItem(entry, "similar");
    list_add(&replay->lines, line);
    if (line.has_denial && !*text_of(entry, "subject"))
        refuse_line(replay, "its report has no \"subject\"");
    if (line.has_denial)
        add_lesson(replay, entry);
    const cJSON *note;
    cJSON_ArrayForEach(note, member(entry, "notes")) add_lesson(replay, note);
}

/* The machine may have gone down in the middle of a write. */
static bool is_cut_short(const char *line)
{
    cJSON *start = cJSON_Parse(line);
    bool has_whole_start = start;
    cJSON_Delete(start);
    return !has_whole_start && text_after(line, "{\"version\":") && strlen(line) < LONGEST_LINE / 2;
}

static void read_lines(struct replay *replay)
{
    FILE *file = fopen(replay->path, "re");
    char *buffer = policy_checked(malloc(LONGEST_LINE));
    while (file && fgets(buffer, LONGEST_LINE, file)) {
        replay->line_number++;
        const char *line = text_after(buffer, BYTE_ORDER_MARK) ?: buffer;
        if (*line && !line[strspn(line, " \t\r\n")])
            continue;
        cJSON *entry = cJSON_ParseWithOpts(line, NULL, true);
        if (!entry && is_cut_short(line))
            say("%s:%lu: this line is cut short, and is left out", replay->path,
                replay->line_number);
        else if (!entry && strcmp(json_name(line)->valuestring, line) != 0)
            refuse_line(replay, "it is not UTF-8 text; unpack a compressed log first");
        else if (!entry)
            refuse_line(replay, "it is not a line of JSON, as `cloison run --log` writes");
        else
            read_entry(replay, entry);
        cJSON_Delete(entry);
    }
    if (!file || ferror(file))
        refuse("%s: cannot read the log: %s", replay->path, strerror(errno));
    fclose(file);
    free(buffer);
}

/*
 * The last build that the log shows is the current one. But a policy that records a build moves on
 * only to one that a run found in its place, or an old log would take it back.
 */
static void choose_builds(struct replay *replay, const struct policy_table *given)
{
    cJSON *policy = policy_checked(cJSON_Parse(policy_to_json(given)));
    const cJSON *recorded = member(policy, "builds");
    replay->builds = recorded ? cJSON_Duplicate(recorded, true) : cJSON_CreateObject();
    list_each (note, &replay->read) {
        const char *old = text_of(recorded, note->subject);
        if (note->kind != NOTED_BUILD ||
            (*old && strcmp(old, note->name) != 0 && strcmp(old, note->owner) != 0))
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(replay->builds, note->subject);
        cJSON_AddStringToObject(replay->builds, note->subject, note->name);
    }
    cJSON_Delete(policy);
}

static bool is_old_build(const struct replay *replay, const struct lesson *note)
{
    return note->kind == NOTED_BUILD &&
           strcmp(text_of(replay->builds, note->subject), note->name) != 0;
}

static bool is_address_in(const char *text, const struct lesson *note)
{
    const char *rest = text_after(text, note->site);
    return rest && text_after(rest, "+0x");
}

static bool is_outdated(const struct replay *replay, const struct lesson *lesson,
                        const struct lesson *first, const struct lesson *end)
{
    for (const struct lesson *note = first; note < end; note++)
        if (is_old_build(replay, note) && (note == lesson || is_address_in(lesson->name, note) ||
                                           is_address_in(lesson->site, note)))
            return true;
    return false;
}

static void say_left_out(const char *path, size_t count, const char *why)
{
    if (count)
        say("%s: %lu %s left out: %s", path, count, count == 1 ? "report is" : "reports are", why);
}

void replay_log(const char *path, const char *program, const struct policy_table *given,
                lesson_list *lessons)
{
    struct replay replay = {path, .program = program};
    read_lines(&replay);
    choose_builds(&replay, given);
    list_add(&replay.lines, {replay.read.count, false});
    for (const struct line *line = replay.lines.items; line->first < replay.read.count; line++) {
        const struct lesson *first = replay.read.items + line->first;
        const struct lesson *end = replay.read.items + line[1].first;
        for (const struct lesson *lesson = first; lesson < end; lesson++) {
            if (!is_outdated(&replay, lesson, first, end))
                list_add(lessons, *lesson);
            else
                replay.outdated += line->has_denial && lesson == first;
        }
    }
    say_left_out(path, replay.enforced, "only what --audit has let pass is learned");
    say_left_out(path, replay.unlearnable, "no grant in this policy would allow that");
    say_left_out(path, replay.outdated, "the addresses are those of another build");
    if (replay.dropped)
        say("%s: the audit had more reports than the log takes, so audit again with this policy",
            path);
    if (!replay.audited)
        say("%s: it has no report of an --audit run%s%s, so there is nothing to add", path,
            program ? " of " : "", program ?: "");
}

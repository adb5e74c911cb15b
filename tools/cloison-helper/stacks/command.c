/* Writes the lines of a stack for a report. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/helper.h"
#include "tools/cloison-helper/commands.h"
#include "tools/cloison-helper/stacks/source.h"
#include "tools/cloison-helper/stacks/unwind.h"

#define MOST_LINES 40
/* A template's name must leave room on the line for its file. */
#define LONGEST_FUNCTION 500
/* The process is waiting, and a debug file may lie on a server that has gone. */
#define MOST_SECONDS 60

static byte_list output;
static int line_count;

static void add_line(char *line)
{
    bytes_add(&output, line, strlen(line) + 1);
    free(line);
}

/* OBJECT+0xADDRESS, and the compartment unless it has the object's name. */
static char *describe_address(const struct process *process, const struct loaded_object *object,
                              uint64_t pc)
{
    const struct stack_request *request = &process->request;
    uint64_t owner = process_owner(process, object, pc);
    char *name =
        process_text(process, process_field(process, object->record, request->object_name));
    char *compartment =
        process_text(process, process_field(process, owner, process->debug.compartment_name));
    bool is_plain = !owner || strcmp(name, compartment) == 0;
    char *text = policy_format(
        "%s+0x%lx%s%s", name,
        pc - object->base + process_field(process, object->record, request->object_link_base),
        is_plain ? "" : " in ", is_plain ? "" : compartment);
    free(name);
    free(compartment);
    return text;
}

static void add_place(const struct source_place *place, const char *address)
{
    const char *function = place->function ? place->function : "??";
    if (place->file && place->line)
        add_line(policy_format("#%d %.*s at %s:%d (%s)", line_count++, LONGEST_FUNCTION, function,
                               place->file, place->line, address));
    else if (place->function)
        add_line(policy_format("#%d %.*s (%s)", line_count++, LONGEST_FUNCTION, function, address));
    else
        add_line(policy_format("#%d %s", line_count++, address));
}

static bool add_frame(struct process *process, uint64_t pc)
{
    const struct loaded_object *object = process_object_at(process, pc);
    if (line_count >= MOST_LINES) {
        add_line(policy_format("..."));
        return false;
    }
    /* Its address is not shown: on a damaged stack it may be anyone's data. */
    if (!object) {
        add_line(policy_format("#%d (in no loaded object)", line_count++));
        return true;
    }
    char *address = describe_address(process, object, pc);
    /* The C runtime is in most stacks, and unpacking its lines takes many times as long as the
     * rest. */
    bool is_c_runtime = process_owner(process, object, pc) == process->debug.compartments;
    place_list places = source_places(object->module, pc, !is_c_runtime);
    for (size_t i = places.count; i--;)
        add_place(&places.items[i], address);
    bool is_main = places.items->function && strcmp(places.items->function, "main") == 0;
    free(places.items);
    free(address);
    return !is_main;
}

int command_stack(char **words)
{
    static struct process process;
    alarm(MOST_SECONDS);
    int channel = given_descriptor(HELPER_INPUT);
    if (!process_open(&process, channel, policy_format("%s%s", words[0], words[1]),
                      strtoul(words[2], NULL, 16)))
        return 1;
    const struct stack_request *request = &process.request;
    if (!request->recorded)
        unwind_thread(&process, add_frame);
    for (uint64_t i = 0, pc; i < request->recorded_count; i++)
        if (!process_read(&process, request->recorded + i * sizeof pc, &pc, sizeof pc) ||
            !add_frame(&process, process_leave_gate(&process, pc - 1)))
            break;
    close(channel);
    return write(given_descriptor(HELPER_OUTPUT), output.items, output.count) !=
           (ssize_t)output.count;
}

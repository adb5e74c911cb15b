/* The import graph for Graphviz. A label shows a few symbols; `imports` then has them all. */
#include <stdio.h>
#include <stdlib.h>

#include "policy/files/visible.h"
#include "tools/cloison-inspect/model.h"

#define SYMBOLS_PER_LABEL 6

/* Graphviz reads backslash escapes and HTML entities inside quotes. */
static void write_text(const char *name)
{
    char *text = visible(name);
    for (const char *at = text; *at; at++) {
        if (*at == '&')
            fputs("&amp;", stdout);
        else if (*at == '"' || *at == '\\')
            printf("\\%c", *at);
        else
            putchar(*at);
    }
    free(text);
}

/*
 * Compartments of one name are told apart by \n and a number. No written name holds \n, so the two
 * cannot collide.
 */
static void write_node(const struct compartment *compartment)
{
    putchar('"');
    write_text(compartment->name);
    if (compartment->earlier_namesakes)
        printf("\\n(%u)", compartment->earlier_namesakes + 1);
    putchar('"');
}

static bool is_denied(const struct import *import)
{
    return import->decision.verdict == POLICY_DENIED;
}

static void write_symbol(const struct import *import)
{
    write_text(symbol_label(import));
    fputs(is_denied(import) ? " (denied)\\l" : "\\l", stdout);
}

/* Returns how many it wrote. */
static size_t write_some(const struct import *import, const struct import *end, bool denied,
                         size_t room)
{
    size_t count = 0;
    for (; import != end && count < room; import++) {
        if (is_denied(import) == denied) {
            write_symbol(import);
            count++;
        }
    }
    return count;
}

static void write_edge(const struct import *first, const struct import *end)
{
    fputs("    ", stdout);
    write_node(first->from->compartment);
    fputs(" -> ", stdout);
    write_node(first->to->compartment);
    fputs(" [label=\"", stdout);
    size_t denied = write_some(first, end, true, SYMBOLS_PER_LABEL);
    size_t shown = denied + write_some(first, end, false, SYMBOLS_PER_LABEL - denied);
    size_t hidden = end - first - shown;
    if (hidden)
        printf("and %zu more\\l", hidden);
    fputs(denied ? "\", color=red, fontcolor=red" : "\"", stdout);
    /* One string a line suits diff, and Graphviz's limit on a string's length. */
    for (const struct import *import = first; hidden && import != end; import++) {
        fputs(import == first ? ", imports=\n        \"" : " +\n        \"", stdout);
        write_symbol(import);
        putchar('"');
    }
    puts("];");
}

void write_graph_dot(const struct model *model)
{
    puts("digraph imports {\n    version=1;\n    rankdir=LR;\n    node [shape=box];");
    list_each (compartment, &model->compartments) {
        fputs("    ", stdout);
        write_node(*compartment);
        /* A default label would expand the name's escapes a second time. */
        fputs(" [label=", stdout);
        write_node(*compartment);
        puts((*compartment)->restricted ? ", peripheries=2];" : "];");
    }
    const struct import *end = model->imports.items + model->imports.count;
    for (const struct import *first = model->imports.items; first != end;
         first = end_of_edge(model, first))
        write_edge(first, end_of_edge(model, first));
    puts("}");
}

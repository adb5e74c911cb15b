/* The JSON forms of both reports. docs/policy.md describes them. */
#include <stdio.h>

#include "policy/builtin.h"
#include "policy/files/visible.h"
#include "tools/cloison-inspect/model.h"

#define REPORT_VERSION 1

static void add_name(cJSON *object, const char *key, const char *name)
{
    cJSON_AddItemToObject(object, key, json_name(name));
}

static cJSON *add_element(cJSON *array)
{
    cJSON *element = cJSON_CreateObject();
    cJSON_AddItemToArray(array, element);
    return element;
}

static void add_compartment(cJSON *array, const struct compartment *compartment)
{
    static const char *const origins[] = {[ORIGIN_OBJECT] = "object",
                                          [ORIGIN_BUILT_IN] = "built-in",
                                          [ORIGIN_POLICY] = "policy",
                                          [ORIGIN_LINK] = "link"};
    cJSON *json = add_element(array);
    add_name(json, "name", compartment->name);
    add_name(json, "origin", origins[compartment->origin]);
    add_name(json, "reason", *compartment->reason ? compartment->reason : NULL);
    add_name(json, "native_stack", compartment->native_stack_reason);
    cJSON_AddBoolToObject(json, "restricted", compartment->restricted);
    cJSON_AddBoolToObject(json, "confined", compartment->is_confined);
    cJSON_AddBoolToObject(json, "caged", compartment->is_caged);
    cJSON_AddBoolToObject(json, "private", compartment->is_private);
    cJSON *objects = cJSON_AddArrayToObject(json, "objects");
    list_each (path, &compartment->paths)
        cJSON_AddItemToArray(objects, json_name(*path));
}

static void add_declarations(cJSON *array, const struct policy_table *table, const char *origin)
{
    for (uint32_t i = 0; table && i < table->compartments.count; i++) {
        const struct policy_compartment *declared = &policy_compartments(table)[i];
        cJSON *json = add_element(array);
        add_name(json, "name", policy_string(table, declared->name));
        add_name(json, "origin", origin);
        add_name(json, "reason",
                 declared->comment ? policy_string(table, declared->comment) : NULL);
    }
}

static cJSON *start_report(const struct model *model)
{
    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "version", REPORT_VERSION);
    add_name(report, "program", model->program);
    cJSON *compartments = cJSON_AddArrayToObject(report, "compartments");
    list_each (compartment, &model->compartments)
        add_compartment(compartments, *compartment);
    if (!model->program && model->policy) {
        add_declarations(compartments, model->policy, "policy");
        add_declarations(compartments, policy_builtin(), "built-in");
    }
    return report;
}

static void add_ends(cJSON *json, const struct import *import)
{
    add_name(json, "caller", import->from->compartment->name);
    add_name(json, "callee", import->to->compartment->name);
}

static void describe_import(cJSON *json, const struct model *model, const struct import *import)
{
    static const char *const verdicts[] = {[POLICY_DENIED] = "denied",
                                           [POLICY_ALLOWED] = "allowed",
                                           [POLICY_RUNS_IN_CALLER] = "trusted"};
    const struct policy_decision *decision = &import->decision;
    add_name(json, "symbol", import->symbol);
    add_name(json, "symbol_version", import->version);
    add_name(json, "kind", import->is_function ? "function" : "data");
    add_name(json, "verdict", verdicts[decision->verdict]);
    add_name(json, "rule",
             decision->rule ? describe_place(model, decision->table, decision->rule->place) : NULL);
}

static void add_finding(cJSON *array, const struct finding *finding)
{
    cJSON *json = add_element(array);
    add_name(json, "kind", finding->kind);
    add_name(json, "message", finding->message);
    if (finding->pattern)
        add_name(json, "pattern", finding->pattern);
}

void write_check_json(const struct model *model)
{
    cJSON *report = start_report(model);
    cJSON *errors = cJSON_AddArrayToObject(report, "errors");
    list_each (error, &model->errors)
        add_finding(errors, error);
    cJSON *warnings = cJSON_AddArrayToObject(report, "warnings");
    list_each (warning, &model->warnings)
        add_finding(warnings, warning);
    cJSON *exposures = cJSON_AddArrayToObject(report, "exposures");
    list_each (exposure, &model->exposures)
        add_finding(exposures, exposure);
    cJSON *denied = cJSON_AddArrayToObject(report, "denied");
    list_each (import, &model->imports) {
        if (import->decision.verdict != POLICY_DENIED)
            continue;
        cJSON *json = add_element(denied);
        add_ends(json, import);
        describe_import(json, model, import);
    }
    puts(cJSON_Print(report));
}

void write_graph_json(const struct model *model)
{
    cJSON *report = start_report(model), *edges = cJSON_AddArrayToObject(report, "edges");
    const struct import *import = model->imports.items;
    while (import != model->imports.items + model->imports.count) {
        cJSON *edge = add_element(edges);
        add_ends(edge, import);
        cJSON *imports = cJSON_AddArrayToObject(edge, "imports");
        for (const struct import *end = end_of_edge(model, import); import != end; import++)
            describe_import(add_element(imports), model, import);
    }
    puts(cJSON_Print(report));
}

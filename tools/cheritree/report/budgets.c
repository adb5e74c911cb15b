/* Limits on the totals of either verdict, or on their growth. */
#include "base/text.h"
#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/report.h"

static bool is_within(const struct budget *budget, const uint64_t *before, uint64_t now)
{
    double base = before ? (double)*before : 0;
    double allowed = budget->is_percent ? base * budget->amount / 100 : budget->amount;
    return !budget->text || (double)now - base <= allowed;
}

static bool holds(const struct budget *budget, const char *verdict, const char *what,
                  const uint64_t *before, uint64_t now)
{
    if (is_within(budget, before, now))
        return true;
    if (before)
        say("over budget: %s, %s bytes grew by %lu, from %lu to %lu; the budget is %s", verdict,
            what, now - *before, *before, now, budget->text);
    else
        say("over budget: %s, %lu bytes are %s; the budget is %s", verdict, now, what,
            budget->text);
    return false;
}

bool budgets_hold(const struct budgets *budgets, enum verdict verdict, const struct totals *before,
                  struct totals now)
{
    const char *name = verdict == BY_POINTERS ? "through its pointers" : "by the hardware";
    /* Memory that has become writable has grown too, though no more of it is reachable. */
    const struct budget *writable =
        budgets->writable.text || !before ? &budgets->writable : &budgets->reachable;
    bool reach_holds = holds(&budgets->reachable, name, "reachable",
                             before ? &before->reachable : NULL, now.reachable);
    return holds(writable, name, "writable", before ? &before->writable : NULL, now.writable) &&
           reach_holds;
}

static void print_budget(FILE *file, const struct budget *budget, const char *option,
                         uint64_t by_pointers, uint64_t by_hardware)
{
    bool is_hardware_within = is_within(budget, NULL, by_hardware);
    fprintf(file, "\nIts pointers are %s --%s %s (%s). The hardware is %s it (%s)",
            is_within(budget, NULL, by_pointers) ? "within" : "over", option, budget->text,
            size_text(by_pointers).text, is_hardware_within ? "within" : "over",
            size_text(by_hardware).text);
    if (!is_hardware_within)
        fprintf(file, ", which fails only --hardware-%s", option);
    fputs(".\n", file);
}

void budgets_print(FILE *file, const struct options *options, const struct snapshot *snapshot)
{
    const struct budgets *pointers = &options->pointer_budgets,
                         *hardware = &options->hardware_budgets;
    if (pointers->reachable.text && !hardware->reachable.text)
        print_budget(file, &pointers->reachable, "budget", snapshot->totals.reachable,
                     snapshot->hardware_totals.reachable);
    if (pointers->writable.text && !hardware->writable.text)
        print_budget(file, &pointers->writable, "writable-budget", snapshot->totals.writable,
                     snapshot->hardware_totals.writable);
}

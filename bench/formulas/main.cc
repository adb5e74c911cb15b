/* usage: formulas COUNT. Writes, parses and evaluates that many. About one in five has an error. */
#include <cmath>
#include <map>

#include "bench/driver.h"
#include "bench/formulas/formula.h"

namespace
{

constexpr unsigned CELL_COUNT = 200, DEPTH = 4;

struct Cells : Sheet {
    std::map<std::string, double> values;

    double cell(const std::string &name) const override
    {
        return values.at(name);
    }
};

/* Some names are of no cell, some numbers are zero, and some brackets are left open. */
std::string random_formula(unsigned depth)
{
    unsigned choice = next_random() % 100;
    if (depth == 0 || choice < 15)
        return choice % 2 ? "a" + std::to_string(next_random() % (CELL_COUNT + 4))
                          : std::to_string(next_random() % 20);
    std::string left = random_formula(depth - 1), right = random_formula(depth - 1);
    if (choice < 35)
        return (choice % 2 ? "sum(" : "max(") + left + "," + right + ")";
    return "(" + left + "+-*/"[choice % 4] + right + (choice == 99 ? "" : ")");
}

} // namespace

int main(int argument_count, char **arguments)
{
    long count = count_argument(argument_count, arguments), errors = 0;
    Cells cells;
    for (unsigned i = 0; i < CELL_COUNT; i++)
        cells.values["a" + std::to_string(i)] = i + 1;
    double total = 0;
    for (long i = 0; i < count; i++) {
        try {
            total += std::fmod(parse(random_formula(DEPTH))->value(cells), 100);
        } catch (const std::logic_error &) {
            errors++;
        }
    }
    printf("%f %ld\n", total, errors);
}

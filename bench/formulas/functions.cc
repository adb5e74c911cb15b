#include <algorithm>

#include "bench/formulas/formula.h"

namespace
{

struct Reference : Node {
    std::string name;

    explicit Reference(std::string name) : name(std::move(name))
    {
    }

    double value(const Sheet &sheet) const override
    {
        return sheet.cell(name);
    }
};

struct Fold : Node {
    std::vector<Tree> arguments;

    virtual double combine(double sum, double next) const = 0;

    double value(const Sheet &sheet) const override
    {
        double result = arguments.front()->value(sheet);
        for (size_t i = 1; i < arguments.size(); i++)
            result = combine(result, arguments[i]->value(sheet));
        return result;
    }
};

struct Sum : Fold {
    double combine(double sum, double next) const override
    {
        return sum + next;
    }
};

struct Largest : Fold {
    double combine(double sum, double next) const override
    {
        return std::max(sum, next);
    }
};

} // namespace

Tree make_reference(std::string name)
{
    return std::make_unique<Reference>(std::move(name));
}

Tree make_call(const std::string &name, std::vector<Tree> arguments)
{
    std::unique_ptr<Fold> fold;
    if (name == "sum")
        fold = std::make_unique<Sum>();
    else if (name == "max")
        fold = std::make_unique<Largest>();
    else
        throw std::invalid_argument("no function is called " + name);
    fold->arguments = std::move(arguments);
    return fold;
}

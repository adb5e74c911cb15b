#include <functional>

#include "bench/formulas/formula.h"

namespace
{

struct Number : Node {
    double number;

    explicit Number(double number) : number(number)
    {
    }

    double value(const Sheet & /*sheet*/) const override
    {
        return number;
    }
};

struct Divides {
    double operator()(double dividend, double divisor) const
    {
        if (divisor == 0)
            throw std::domain_error("division by zero");
        return dividend / divisor;
    }
};

template <class Operator> struct Operation : Node {
    Tree left, right;

    Operation(Tree left, Tree right) : left(std::move(left)), right(std::move(right))
    {
    }

    double value(const Sheet &sheet) const override
    {
        double first = left->value(sheet);
        return Operator()(first, right->value(sheet));
    }
};

} // namespace

Tree make_number(double value)
{
    return std::make_unique<Number>(value);
}

Tree make_operation(char symbol, Tree left, Tree right)
{
    switch (symbol) {
    case '+':
        return std::make_unique<Operation<std::plus<>>>(std::move(left), std::move(right));
    case '-':
        return std::make_unique<Operation<std::minus<>>>(std::move(left), std::move(right));
    case '*':
        return std::make_unique<Operation<std::multiplies<>>>(std::move(left), std::move(right));
    default:
        return std::make_unique<Operation<Divides>>(std::move(left), std::move(right));
    }
}

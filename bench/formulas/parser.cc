#include <cctype>
#include <cstdlib>

#include "bench/formulas/formula.h"

namespace
{

struct Parser {
    const char *at;

    bool take(char symbol)
    {
        bool is_next = *at == symbol;
        at += is_next;
        return is_next;
    }

    Tree closed(Tree tree)
    {
        if (!take(')'))
            throw std::invalid_argument(std::string("')' is missing before ") + at);
        return tree;
    }

    Tree named()
    {
        const char *start = at;
        while (std::isalnum(*at))
            at++;
        std::string name(start, at);
        if (!take('('))
            return make_reference(std::move(name));
        std::vector<Tree> arguments;
        do
            arguments.push_back(sum());
        while (take(','));
        return closed(make_call(name, std::move(arguments)));
    }

    Tree factor()
    {
        if (take('('))
            return closed(sum());
        if (!std::isdigit(*at))
            return named();
        char *end;
        double number = std::strtod(at, &end);
        at = end;
        return make_number(number);
    }

    Tree chain(char one, char other, Tree (Parser::*operand)())
    {
        Tree tree = (this->*operand)();
        while (*at == one || *at == other) {
            char symbol = *at++;
            tree = make_operation(symbol, std::move(tree), (this->*operand)());
        }
        return tree;
    }

    Tree product()
    {
        return chain('*', '/', &Parser::factor);
    }

    Tree sum()
    {
        return chain('+', '-', &Parser::product);
    }
};

} // namespace

Tree parse(const std::string &text)
{
    return Parser{text.c_str()}.sum();
}

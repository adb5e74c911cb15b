/*
 * A spreadsheet's formulas, as a C++ workload. One library parses them, and two others define the
 * classes of their nodes. So most virtual calls cross, and so does every exception.
 */
#ifndef BENCH_FORMULAS_FORMULA_H
#define BENCH_FORMULAS_FORMULA_H

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Sheet {
    virtual ~Sheet() = default;
    /* Throws std::out_of_range. */
    virtual double cell(const std::string &name) const = 0;
};

struct Node {
    virtual ~Node() = default;
    virtual double value(const Sheet &sheet) const = 0;
};
using Tree = std::unique_ptr<Node>;

/* liboperators.so. A division by zero throws std::domain_error. */
Tree make_number(double value);
Tree make_operation(char symbol, Tree left, Tree right);

/* libfunctions.so. An unknown function throws std::invalid_argument. */
Tree make_reference(std::string name);
Tree make_call(const std::string &name, std::vector<Tree> arguments);

/* libparser.so. Bad syntax throws std::invalid_argument. */
Tree parse(const std::string &text);

#endif

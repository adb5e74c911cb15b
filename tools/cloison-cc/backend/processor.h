/* What a target supplies: its calling convention, and the assembly for each step. */
#ifndef CLOISON_CC_BACKEND_PROCESSOR_H
#define CLOISON_CC_BACKEND_PROCESSOR_H

#include <memory>

#include "tools/cloison-cc/backend/code.h"

constexpr int ARGUMENT_REGISTERS = 8;
constexpr int NO_REGISTER = -1;

/* What a calling convention asks about a structure, a union or a complex number. */
struct Shape {
    uint64_t size = 0, alignment = 1;
    bool has_capability = false;
    bool has_data_in_upper_half = false; /* Of some 16 bytes. */
    unsigned float_bytes = 0;            /* If all members are floats of this one size. */
};

enum class Passing {
    Nothing,
    Reference,
    Integers,
    Capabilities,
    Floats,
};

struct Processor {
    const char *triple, *features; /* For the assembler. */
    std::vector<const char *> macros;
    /* Bounds of fewer than 2 to this power bytes are exact at any address. */
    unsigned exact_bits;
    bool has_floats, sign_extends_words;
    /* Whether 16 bytes of integers start in an even register, and may end on the stack. */
    bool aligns_pairs, splits_arguments;
    int first_argument, result_pointer, memory_arguments, stack, frame, link;
    std::vector<int> caller_saved, callee_saved; /* Those to allocate, best first. */
    int scratch[3];

    std::string text;

    virtual ~Processor() = default;
    virtual Passing passing(const Shape &shape) const = 0;

    virtual void set(int to, int64_t value) = 0;
    virtual void move(int to, int from) = 0;
    virtual void advance(int to, int from, int64_t offset) = 0;
    virtual void bound(int pointer, int64_t size) = 0;
    virtual void load_slot(int to, const std::string &label) = 0;
    /* A Load, LoadSigned or Store. NO_REGISTER stores zeros. */
    virtual void access(Op op, unsigned bits, int value, int base, int64_t offset) = 0;
    /* False, with nothing written, if the second input does not fit in the instruction. */
    virtual bool compute_with_constant(const Step &step, int to, int first, int64_t second) = 0;
    virtual void compute(const Step &step, int to, const int *inputs) = 0;
    virtual void move_float(Operand, Operand)
    {
    }

    virtual bool branch_with_constant(const Step &step, int first, int64_t second,
                                      const std::string &label) = 0;
    virtual void branch(const Step &step, int first, int second, const std::string &label) = 0;
    virtual void jump(const std::string &label) = 0;
    /*
     * To the jump of that index among those that follow. It leaves no unsealed capability to the
     * code, which a trusted function would hand to its caller.
     */
    virtual void dispatch(int index) = 0;
    virtual void call_label(const std::string &label) = 0;
    virtual void call_pointer(int pointer) = 0;
    virtual void leave() = 0;
    virtual void trap() = 0;
    /* Room that the converter needs for a slot's relocation. */
    virtual void reserve_relocation()
    {
    }

    void line(const char *format, ...) __attribute__((format(printf, 2, 3)));
    /* The alignment that an object needs, of both ends, for its bounds to be exact. */
    uint64_t grain(uint64_t size) const;
};

std::unique_ptr<Processor> make_morello();
std::unique_ptr<Processor> make_riscv();

std::string slot_label(int64_t number);

#endif

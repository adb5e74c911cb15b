/* Lays out a function's frame, and has the processor write its steps. */
#include <algorithm>

#include "tools/cloison-cc/backend/processor.h"

namespace
{

class Writer
{
    const Code &code;
    Processor &out;
    int base; /* The register that the frame is found by. */
    int64_t spills, locals, frame_bytes;

    int64_t spill_offset(Operand spill) const
    {
        return spills + spill.value * CAPABILITY_BYTES;
    }

    void put(int to, Operand from)
    {
        switch (from.kind) {
        case Operand::Constant:
            return out.set(to, from.value);
        case Operand::OutgoingSize:
            return out.set(to, code.outgoing_bytes);
        case Operand::Slot:
            return out.load_slot(to, slot_label(from.value));
        case Operand::Local:
            out.advance(to, base, locals + code.locals[from.value].offset);
            return out.bound(to, code.locals[from.value].size);
        case Operand::Frame:
            return out.advance(to, base, locals + from.value);
        case Operand::Outgoing:
            return out.advance(to, out.stack, from.value);
        case Operand::Spill:
            return out.access(Op::Load, 8 * CAPABILITY_BYTES, to, base, spill_offset(from));
        case Operand::Register:
            return out.move(to, int(from.value));
        default:
            return out.move_float({Operand::Register, to}, from);
        }
    }

    /* The register that holds it, which may be the scratch register of that index. */
    int get(Operand from, int scratch)
    {
        if (from.kind == Operand::Register)
            return int(from.value);
        put(out.scratch[scratch], from);
        return out.scratch[scratch];
    }

    int register_for(Operand result) const
    {
        return result.kind == Operand::Register ? int(result.value) : out.scratch[0];
    }

    void keep(Operand to, int from)
    {
        if (to.kind == Operand::Spill)
            out.access(Op::Store, 8 * CAPABILITY_BYTES, from, base, spill_offset(to));
        else if (to.kind != Operand::Register)
            out.move_float(to, {Operand::Register, from});
    }

    void copy(Operand to, Operand from)
    {
        if (to.kind == Operand::Register)
            put(int(to.value), from);
        else
            keep(to, get(from, 0));
    }

    static std::vector<Copy> needed(const std::vector<Copy> &copies)
    {
        std::vector<Copy> left;
        for (const Copy &copy : copies)
            if (!(copy.to == copy.from))
                left.push_back(copy);
        return left;
    }

    /* The halves of a floating-point register stay in order, since none of them is also read. */
    void copy_at_once(const std::vector<Copy> &copies)
    {
        std::vector<Copy> left = needed(copies);
        auto is_free = [&](const Copy &copy) {
            return std::none_of(left.begin(), left.end(),
                                [&](const Copy &other) { return other.from == copy.to; });
        };
        while (!left.empty()) {
            auto next = std::find_if(left.begin(), left.end(), is_free);
            if (next != left.end()) {
                copy(next->to, next->from);
                left.erase(next);
                continue;
            }
            Operand blocked = left[0].to, aside = {Operand::Register, out.scratch[1]};
            copy(aside, blocked);
            for (Copy &other : left)
                other.from = other.from == blocked ? aside : other.from;
        }
    }

    void access(const Step &step)
    {
        Operand pointer = step.inputs[0], value = step.inputs[1];
        int64_t offset = step.detail;
        int from = pointer.kind == Operand::Frame ? base : out.stack;
        if (pointer.kind == Operand::Frame)
            offset += locals + pointer.value;
        else if (pointer.kind == Operand::Outgoing)
            offset += pointer.value;
        else
            from = get(pointer, 0);
        if (step.op == Op::Store)
            return out.access(step.op, step.bits,
                              value == constant(0) ? NO_REGISTER : get(value, 1), from, offset);
        out.access(step.op, step.bits, register_for(step.result), from, offset);
        keep(step.result, register_for(step.result));
    }

    void compute(const Step &step)
    {
        int to = register_for(step.result), inputs[3] = {get(step.inputs[0], 0)};
        if (step.inputs[1].kind != Operand::Constant ||
            !out.compute_with_constant(step, to, inputs[0], step.inputs[1].value)) {
            for (int i = 1; i < 3 && step.inputs[i].kind != Operand::None; i++)
                inputs[i] = get(step.inputs[i], i);
            out.compute(step, to, inputs);
        }
        keep(step.result, to);
    }

    void move_saved(Op op)
    {
        int64_t offset = code.outgoing_bytes;
        for (int number : code.saved_registers) {
            out.access(op, 8 * CAPABILITY_BYTES, number, out.stack, offset);
            offset += CAPABILITY_BYTES;
        }
    }

    void call(const Step &step)
    {
        Operand function = step.inputs[0];
        if (function.kind != Operand::None)
            put(out.scratch[2], function);
        copy_at_once(step.before);
        if (function.kind == Operand::None)
            out.call_label(step.callee);
        else
            out.call_pointer(out.scratch[2]);
        copy_at_once(step.after);
    }

    bool only_jumps(unsigned block) const
    {
        const Step &step = code.blocks[block].steps[0];
        return step.op == Op::Jump && needed(step.before).empty();
    }

    /* Only a block that leads to real work is left out, so that an empty loop stays. */
    bool is_left_out(unsigned block) const
    {
        return only_jumps(block) && !only_jumps(code.blocks[block].steps[0].targets[0]);
    }

    unsigned destination(unsigned block) const
    {
        return is_left_out(block) ? code.blocks[block].steps[0].targets[0] : block;
    }

    std::string label(unsigned block) const
    {
        return code.label + "_" + std::to_string(destination(block));
    }

    void jump(unsigned target, unsigned next)
    {
        if (destination(target) != next)
            out.jump(label(target));
    }

    void branch(Step step, unsigned next)
    {
        if (destination(step.targets[0]) == next) {
            std::swap(step.targets[0], step.targets[1]);
            step.condition = opposite(step.condition);
        }
        int first = get(step.inputs[0], 0);
        if (step.inputs[1].kind != Operand::Constant ||
            !out.branch_with_constant(step, first, step.inputs[1].value, label(step.targets[0])))
            out.branch(step, first, get(step.inputs[1], 1), label(step.targets[0]));
        jump(step.targets[1], next);
    }

    void write(const Step &step, unsigned next)
    {
        switch (step.op) {
        case Op::Move:
            return copy(step.result, step.inputs[0]);
        case Op::Load:
        case Op::LoadSigned:
        case Op::Store:
            return access(step);
        case Op::SetStack:
            return out.move(out.stack, get(step.inputs[0], 0));
        case Op::Enter:
            out.advance(out.stack, out.stack, -frame_bytes);
            move_saved(Op::Store);
            out.move(base, out.stack);
            return copy_at_once(step.after);
        case Op::Call:
            return call(step);
        case Op::Return:
            copy_at_once(step.before);
            out.move(out.stack, base);
            move_saved(Op::Load);
            out.advance(out.stack, out.stack, frame_bytes);
            return out.leave();
        case Op::Jump:
            copy_at_once(step.before);
            return jump(step.targets[0], next);
        case Op::Branch:
            return branch(step, next);
        case Op::Table:
            out.dispatch(get(step.inputs[0], 0));
            for (unsigned target : step.targets)
                out.jump(label(target));
            return;
        case Op::Trap:
            return out.trap();
        default:
            return compute(step);
        }
    }

  public:
    Writer(const Code &code, Processor &out)
        : code(code), out(out), base(code.moves_stack ? out.frame : out.stack),
          spills(code.outgoing_bytes + int64_t(code.saved_registers.size()) * CAPABILITY_BYTES),
          locals(spills + int64_t(code.spill_count) * CAPABILITY_BYTES),
          frame_bytes(locals + code.local_bytes)
    {
    }

    void run()
    {
        std::vector<unsigned> order;
        for (unsigned block : code.order)
            if (!is_left_out(block))
                order.push_back(block);
        for (size_t i = 0; i < order.size(); i++) {
            out.text += label(order[i]) + ":\n";
            for (const Step &step : code.blocks[order[i]].steps)
                write(step, i + 1 < order.size() ? order[i + 1] : ~0u);
        }
    }
};

} // namespace

void write_code(const Code &code, Processor &processor)
{
    Writer(code, processor).run();
}

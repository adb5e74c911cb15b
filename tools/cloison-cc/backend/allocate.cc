/*
 * Gives each value one register for its whole life, or else a place in the frame. The values that
 * are used most densely choose first.
 */
#include <algorithm>
#include <cmath>
#include <map>

#include "tools/cloison-cc/backend/processor.h"

namespace
{

/* A step reads, then destroys the caller-saved registers if it is a call, then writes. */
enum Moment {
    READ,
    DESTROY,
    WRITE,
    MOMENTS,
};

constexpr int REGISTER_COUNT = 32;
constexpr unsigned DEEPEST_LOOP = 6;
constexpr double LOOP_WEIGHT = 6;

struct Span {
    unsigned first, last;
};

struct Mention {
    unsigned block, time;
    bool is_written;
};

struct Life {
    std::vector<Mention> mentions;
    std::vector<Span> spans;
    std::vector<Operand> partners; /* What it is copied to or from. */
    double weight = 0;
    Operand home;
};

class Allocator
{
    struct Visit {
        const Life *written = nullptr, *live_in = nullptr, *live_out = nullptr;
        unsigned last_write = 0;
    };

    Code &code;
    const Processor &processor;
    std::vector<Life> lives;
    std::vector<Span> extents;
    std::vector<std::vector<unsigned>> predecessors;
    std::vector<Visit> visits;
    std::vector<unsigned> calls;
    std::map<unsigned, unsigned> taken[REGISTER_COUNT]; /* From each span's end to its start. */

    void pair(Operand one, Operand other)
    {
        if (one.kind == Operand::Virtual)
            lives[one.value].partners.push_back(other);
        if (other.kind == Operand::Virtual)
            lives[other.value].partners.push_back(one);
    }

    void survey(Step &step, unsigned block, unsigned time)
    {
        double weight =
            std::pow(LOOP_WEIGHT, std::min(code.blocks[block].loop_depth, DEEPEST_LOOP));
        each_operand(step, [&](Operand &operand, bool is_written) {
            if (operand.kind != Operand::Virtual)
                return;
            Life &life = lives[operand.value];
            life.mentions.push_back({block, time + (is_written ? WRITE : READ), is_written});
            life.weight += weight;
        });
        for (const auto *copies : {&step.before, &step.after})
            for (const Copy &copy : *copies)
                pair(copy.to, copy.from);
        for (unsigned target : step.targets)
            predecessors[target].push_back(block);
        if (step.op == Op::Call)
            calls.push_back(time + DESTROY);
    }

    /* Walks back from each use to the writes that reach it. */
    void trace(Life &life)
    {
        std::vector<unsigned> entered;
        auto reach = [&](unsigned block, unsigned time) {
            Visit &visit = visits[block];
            bool is_written = visit.written == &life;
            life.spans.push_back({is_written ? visit.last_write : extents[block].first, time});
            if (!is_written && visit.live_in != &life) {
                visit.live_in = &life;
                entered.push_back(block);
            }
        };
        for (const Mention &mention : life.mentions) {
            if (mention.is_written) {
                visits[mention.block].written = &life;
                visits[mention.block].last_write = mention.time;
            }
            reach(mention.block, mention.time);
        }
        while (!entered.empty()) {
            unsigned block = entered.back();
            entered.pop_back();
            for (unsigned earlier : predecessors[block]) {
                if (visits[earlier].live_out != &life)
                    reach(earlier, extents[earlier].last);
                visits[earlier].live_out = &life;
            }
        }
    }

    static void join_spans(Life &life)
    {
        std::sort(life.spans.begin(), life.spans.end(),
                  [](Span one, Span other) { return one.first < other.first; });
        std::vector<Span> joined;
        for (Span span : life.spans) {
            if (!joined.empty() && span.first <= joined.back().last + 1)
                joined.back().last = std::max(joined.back().last, span.last);
            else
                joined.push_back(span);
        }
        double length = 1;
        for (Span span : joined)
            length += span.last - span.first;
        life.weight /= std::sqrt(length);
        life.spans = std::move(joined);
    }

    bool outlives_a_call(const Life &life) const
    {
        return std::any_of(life.spans.begin(), life.spans.end(), [&](Span span) {
            auto call = std::lower_bound(calls.begin(), calls.end(), span.first);
            return call != calls.end() && *call <= span.last;
        });
    }

    bool take(Life &life, int number)
    {
        for (Span span : life.spans) {
            auto next = taken[number].lower_bound(span.first);
            if (next != taken[number].end() && next->second <= span.last)
                return false;
        }
        for (Span span : life.spans)
            taken[number][span.last] = span.first;
        life.home = {Operand::Register, number};
        return true;
    }

    void house(Life &life)
    {
        std::vector<int> choices;
        if (!outlives_a_call(life))
            choices = processor.caller_saved;
        for (int number : processor.callee_saved)
            if (!code.moves_stack || number != processor.frame)
                choices.push_back(number);
        for (Operand partner : life.partners) {
            Operand place = partner.kind == Operand::Virtual ? lives[partner.value].home : partner;
            if (place.kind == Operand::Register &&
                std::count(choices.begin(), choices.end(), place.value) &&
                take(life, int(place.value)))
                return;
        }
        for (int number : choices)
            if (take(life, number))
                return;
        /* No spill is used twice, so a longjmp finds each as it was. */
        life.home = {Operand::Spill, code.spill_count++};
    }

  public:
    Allocator(Code &code, const Processor &processor)
        : code(code), processor(processor), lives(code.virtual_count), extents(code.blocks.size()),
          predecessors(code.blocks.size()), visits(code.blocks.size())
    {
    }

    void run()
    {
        unsigned time = 0;
        for (unsigned block : code.order) {
            extents[block].first = time;
            for (Step &step : code.blocks[block].steps) {
                survey(step, block, time);
                time += MOMENTS;
            }
            extents[block].last = time - 1;
        }
        std::vector<Life *> queue;
        for (Life &life : lives) {
            trace(life);
            join_spans(life);
            if (!life.spans.empty())
                queue.push_back(&life);
        }
        std::sort(queue.begin(), queue.end(), [](Life *one, Life *other) {
            return std::pair(-one->weight, one) < std::pair(-other->weight, other);
        });
        for (Life *life : queue)
            house(*life);
        for (Block &block : code.blocks)
            for (Step &step : block.steps)
                each_operand(step, [&](Operand &operand, bool) {
                    if (operand.kind == Operand::Virtual)
                        operand = lives[operand.value].home;
                });
        if (!calls.empty())
            code.saved_registers.push_back(processor.link);
        for (int number : processor.callee_saved)
            if (!taken[number].empty() || (code.moves_stack && number == processor.frame))
                code.saved_registers.push_back(number);
    }
};

} // namespace

void allocate_registers(Code &code, const Processor &processor)
{
    Allocator(code, processor).run();
}

void remove_unused_steps(Code &code)
{
    std::vector<int> uses(code.virtual_count);
    auto count = [&](Step &step, int change) {
        each_operand(step, [&](Operand &operand, bool is_written) {
            if (operand.kind == Operand::Virtual && !is_written)
                uses[operand.value] += change;
        });
    };
    for (Block &block : code.blocks)
        for (Step &step : block.steps)
            count(step, 1);
    for (auto block = code.order.rbegin(); block != code.order.rend(); ++block) {
        std::vector<Step> &steps = code.blocks[*block].steps, kept;
        for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
            auto is_unused = [&](const Copy &copy) { return uses[copy.to.value] == 0; };
            step->after.erase(std::remove_if(step->after.begin(), step->after.end(), is_unused),
                              step->after.end());
            if (step->op < Op::Load && uses[step->result.value] == 0)
                count(*step, -1);
            else
                kept.push_back(std::move(*step));
        }
        std::reverse(kept.begin(), kept.end());
        steps = std::move(kept);
    }
}

/* Symbols and data. A capability in data is a slot, as purecap/toolchain/slots.h describes. */
#include <llvm/Analysis/ConstantFolding.h>

#include "purecap/toolchain/slots.h"
#include "tools/cloison-cc/backend/selector.h"

using namespace llvm;

constexpr char RELOCATED[] = "\t.section .data.rel.ro, \"aw\"\n";
constexpr size_t BYTES_IN_A_LINE = 32;
constexpr uint64_t DEFAULT_PRIORITY = 65535;

static std::string name_of(const GlobalValue &symbol)
{
    StringRef name = GlobalValue::dropLLVMManglingEscape(symbol.getName());
    if (name.find_first_of("\"\\\n@") != StringRef::npos)
        unsupported(symbol, "this symbol's name");
    return ("\"" + name + "\"").str();
}

static std::string function_label(size_t number)
{
    return ".Lfunction" + std::to_string(number);
}

Operand Unit::slot_for(const GlobalValue &symbol, bool is_call)
{
    auto [entry, is_new] = slot_numbers.try_emplace({&symbol, is_call}, slots.size());
    if (is_new)
        slots.push_back(entry->first);
    return {Operand::Slot, entry->second};
}

std::string Unit::direct_label(const Value *callee)
{
    const auto *function = dyn_cast<Function>(callee);
    return function && function->isStrongDefinitionForLinker()
               ? function_label(function_numbers.lookup(function))
               : "";
}

void Unit::declare(const GlobalValue &symbol)
{
    if (symbol.hasSection())
        unsupported(symbol, "the attribute 'section'");
    std::string name = name_of(symbol) + "\n", &text = processor.text;
    if (symbol.isWeakForLinker())
        text += "\t.weak " + name;
    else if (!symbol.hasLocalLinkage())
        text += "\t.global " + name;
    if (!symbol.hasDefaultVisibility())
        text += (symbol.hasHiddenVisibility() ? "\t.hidden " : "\t.protected ") + name;
    if (!symbol.isDeclarationForLinker())
        text += "\t.type " + name_of(symbol) +
                (symbol.getValueType()->isFunctionTy() ? ", @function\n" : ", @object\n");
}

void Unit::write_slot(const GlobalValue &symbol, int64_t offset, unsigned kind)
{
    processor.text += "\t.quad " + name_of(symbol) + "\n";
    processor.line(".4byte 0x%x, %ld", kind, offset);
    processor.reserve_relocation();
}

void Unit::write_zeros(uint64_t count)
{
    if (count)
        processor.line(".zero %lu", count);
}

void Unit::write_bytes(StringRef bytes)
{
    for (size_t i = 0; i < bytes.size(); i++)
        processor.text.append(i % BYTES_IN_A_LINE ? ","
                              : i                 ? "\n\t.byte "
                                                  : "\t.byte ")
            .append(std::to_string(uint8_t(bytes[i])));
    processor.text += "\n";
}

void Unit::write_pointer(const GlobalVariable &variable, const Constant *pointer)
{
    APInt offset(64, 0);
    const Value *base = pointer;
    while (const auto *step = dyn_cast<GEPOperator>(base)) {
        if (!step->accumulateConstantOffset(module.getDataLayout(), offset))
            break;
        base = step->getPointerOperand();
    }
    const auto *symbol = dyn_cast<GlobalValue>(base);
    if (symbol && offset.isSignedIntN(32) && (offset.isZero() || !isa<Function>(symbol)))
        return write_slot(*symbol, offset.getSExtValue(), SLOT_POINTER);
    if (!isa<ConstantPointerNull>(base))
        unsupported(variable, "this pointer in a static initializer");
    processor.line(".quad %ld, 0", offset.getSExtValue());
}

void Unit::write_constant(const GlobalVariable &variable, const Constant *value, uint64_t position)
{
    const DataLayout &layout = module.getDataLayout();
    Type *type = value->getType();
    uint64_t size = layout.getTypeAllocSize(type), done = 0;
    if (type->isIntegerTy())
        value = ConstantFoldConstant(value, layout); /* As for the difference of two labels. */
    if (value->isNullValue() || isa<UndefValue>(value))
        return write_zeros(size);
    if (type->isPointerTy()) {
        if (value->needsRelocation() && position % CAPABILITY_BYTES)
            unsupported(variable, "a pointer that is not aligned to 16 bytes");
        return write_pointer(variable, value);
    }
    if (isa<ConstantInt, ConstantFP>(value)) {
        APInt bits = isa<ConstantInt>(value) ? cast<ConstantInt>(value)->getValue()
                                             : cast<ConstantFP>(value)->getValue().bitcastToAPInt();
        return write_bytes(
            {reinterpret_cast<const char *>(bits.zext(8 * size).getRawData()), size});
    }
    if (const auto *array = dyn_cast<ConstantDataSequential>(value)) {
        write_bytes(array->getRawDataValues());
        return write_zeros(size - array->getRawDataValues().size());
    }
    if (!isa<ConstantAggregate>(value))
        unsupported(variable, "arithmetic on an address in a static initializer");
    for (const Use &member : value->operands()) {
        auto *structure = dyn_cast<StructType>(type);
        uint64_t start =
            structure ? layout.getStructLayout(structure)->getElementOffset(member.getOperandNo())
                      : done;
        write_zeros(start - done);
        write_constant(variable, cast<Constant>(member), position + start);
        done = start + layout.getTypeAllocSize(member->getType());
    }
    write_zeros(size - done);
}

/* With one thread, a thread-local variable is an ordinary one. */
void Unit::write_variable(const GlobalVariable &variable)
{
    const DataLayout &layout = module.getDataLayout();
    const Constant *value = variable.getInitializer();
    uint64_t size = layout.getTypeAllocSize(value->getType()), grain = processor.grain(size);
    uint64_t alignment = std::max(grain, layout.getPreferredAlign(&variable).value());
    if (!variable.isConstant())
        processor.line(value->isNullValue() ? ".bss" : ".data");
    else
        processor.text += value->needsRelocation() ? RELOCATED : "\t.section .rodata\n";
    processor.line(".balign %lu",
                   std::max<uint64_t>(alignment, value->needsRelocation() ? CAPABILITY_BYTES : 1));
    declare(variable);
    processor.text += name_of(variable) + ":\n";
    write_constant(variable, value, 0);
    /* An empty variable still has an address of its own. */
    write_zeros(std::max<uint64_t>(alignTo(size, grain), 1) - size);
    processor.text +=
        "\t.size " + name_of(variable) + ", " + std::to_string(alignTo(size, grain)) + "\n";
}

void Unit::write_function_list(const GlobalVariable &list, const char *section)
{
    for (const Use &entry : list.getInitializer()->operands()) {
        const auto *fields = cast<Constant>(entry);
        uint64_t priority = cast<ConstantInt>(fields->getOperand(0))->getZExtValue();
        if (priority == DEFAULT_PRIORITY)
            processor.line(".section %s, \"aw\"", section);
        else
            processor.line(".section %s.%05lu, \"aw\"", section, priority);
        processor.line(".balign %d", CAPABILITY_BYTES);
        write_pointer(list, cast<Constant>(fields->getOperand(1)));
    }
}

void Unit::write_function(Function &function)
{
    Code code = Selector(*this, function).run();
    code.label = function_label(function_numbers[&function]);
    remove_unused_steps(code);
    allocate_registers(code, processor);
    processor.line(".text");
    processor.line(".balign %lu", std::max<uint64_t>(4, function.getAlign().valueOrOne().value()));
    declare(function);
    processor.text += name_of(function) + ":\n" + code.label + ":\n";
    write_code(code, processor);
    processor.text += "\t.size " + name_of(function) + ", . - " + code.label + "\n";
}

void Unit::write_alias(const GlobalAlias &alias)
{
    const auto *original = dyn_cast<GlobalValue>(alias.getAliasee());
    if (!original)
        unsupported(alias, "an alias for part of a variable");
    declare(alias);
    processor.text += "\t.set " + name_of(alias) + ", " + name_of(*original) + "\n";
}

std::string Unit::write()
{
    for (GlobalValue &symbol : module.global_values()) {
        if (!symbol.hasName())
            symbol.setName("constant");
        if (symbol.isDeclarationForLinker() && !symbol.use_empty() &&
            (symbol.hasExternalWeakLinkage() || !symbol.hasDefaultVisibility()))
            declare(symbol);
    }
    for (Function &function : module)
        function_numbers.try_emplace(&function, function_numbers.size());
    for (Function &function : module)
        if (!function.isDeclarationForLinker())
            write_function(function);
    for (GlobalVariable &variable : module.globals()) {
        if (variable.getName() == "llvm.global_ctors")
            write_function_list(variable, ".init_array");
        else if (variable.getName() == "llvm.global_dtors")
            write_function_list(variable, ".fini_array");
        else if (!variable.isDeclarationForLinker() && !variable.getName().starts_with("llvm."))
            write_variable(variable);
    }
    for (GlobalAlias &alias : module.aliases())
        write_alias(alias);
    processor.text += RELOCATED;
    processor.line(".balign %d", CAPABILITY_BYTES);
    for (auto [number, slot] : enumerate(slots)) {
        processor.text += slot_label(int64_t(number)) + ":\n";
        write_slot(*slot.first, 0, slot.second ? SLOT_CALL : SLOT_ADDRESS);
    }
    return std::exchange(processor.text, {});
}

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <memory>
#include <stdexcept>

#include "report/listing/stub.hpp"

namespace convoke::listing {
namespace {

/// The encoder for Arm 32 keeps to forms that Thumb-2 spells alike, so one text serves both.
LLVMDisasmContextRef context_for(Architecture architecture, Syntax syntax) {
    using Context = std::unique_ptr<void, decltype([](void* context) { LLVMDisasmDispose(context); })>;
    thread_local std::map<std::pair<Architecture, Syntax>, Context> contexts;
    Context& context = contexts[{architecture, syntax}];
    if (context) return context.get();

    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllDisassemblers();
    const ArchitectureFacts& facts = architecture_facts(architecture);
    context.reset(
        LLVMCreateDisasmCPUFeatures(facts.llvm_triple, "", facts.llvm_features, nullptr, 0, nullptr, nullptr));
    if (!context) throw std::runtime_error(std::string("this LLVM cannot disassemble ") + facts.llvm_triple);
    if (syntax == Syntax::intel) LLVMSetDisasmOptions(context.get(), LLVMDisassembler_Option_AsmPrinterVariant);
    return context.get();
}

/// LLVM prints a branch's distance as it is encoded: from its end on x86, and from 8 bytes on in A32.
std::uint32_t origin_of(const Instruction& branch, std::size_t size, Architecture architecture) {
    if (architecture == Architecture::arm32) return branch.position + 8;
    return branch.position + (is_x86(architecture) ? static_cast<std::uint32_t>(size) : 0);
}

void close_loop(std::vector<Instruction>& instructions, std::size_t size, Architecture architecture) {
    Instruction& branch = instructions.back();
    const std::size_t start = branch.operands.find_first_of("#-");
    const auto distance = static_cast<std::uint32_t>(std::stoi(branch.operands.substr(branch.operands.find('-'))));
    branch.operands.erase(start);
    branch.flow = Instruction::Flow::loop;
    const std::uint32_t top = origin_of(branch, size, architecture) + distance;
    for (Instruction& instruction : instructions) instruction.starts_loop |= instruction.position == top;
}

std::vector<Instruction> decode(std::span<const std::byte> code, Architecture architecture, Syntax syntax) {
    LLVMDisasmContextRef context = context_for(architecture, syntax);
    auto* bytes = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(code.data()));
    std::vector<Instruction> instructions;
    std::array<char, 128> text{};
    for (std::size_t at = 0, size = 0; at < code.size(); at += size) {
        size = LLVMDisasmInstruction(context, bytes + at, code.size() - at, 0, text.data(), text.size());
        if (size == 0) {
            throw std::logic_error("a listing holds an instruction that LLVM does not know: " +
                                   llvm::toHex(llvm::ArrayRef(bytes + at, code.size() - at).take_front(8)));
        }
        const llvm::StringRef line = llvm::StringRef(text.data()).trim();
        llvm::StringRef mnemonic = line.take_until([](char c) { return c == ' ' || c == '\t'; });
        const llvm::StringRef operands = line.drop_front(mnemonic.size()).trim();
        // As people write them.
        if (llvm::is_contained({"retl", "retq", "calll", "callq", "jmpl", "jmpq"}, mnemonic))
            mnemonic = mnemonic.drop_back();
        instructions.push_back(
            {.mnemonic = mnemonic.str(), .operands = operands.str(), .position = static_cast<std::uint32_t>(at)});
        if (llvm::is_contained({"jne", "bne", "b.ne", "cbnz", "bnez"}, mnemonic))
            close_loop(instructions, size, architecture);
    }
    return instructions;
}

}  // namespace

std::vector<Instruction> disassemble(std::span<const std::byte> code, Architecture architecture, Syntax syntax) {
    // A header's functions have few distinct stubs.
    thread_local std::map<std::tuple<Architecture, Syntax, std::string>, std::vector<Instruction>> known;
    std::tuple key(architecture, syntax, std::string(reinterpret_cast<const char*>(code.data()), code.size()));
    if (const auto found = known.find(key); found != known.end()) return found->second;
    return known.emplace(std::move(key), decode(code, architecture, syntax)).first->second;
}

}  // namespace convoke::listing

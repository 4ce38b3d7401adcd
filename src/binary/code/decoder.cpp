#include "binary/code/decoder.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <bit>
#include <map>
#include <stdexcept>

#include "common/llvm_versions.hpp"

namespace convoke::binary {
namespace {

/// The cell of each register that stands for one, by LLVM's name.
llvm::StringMap<Cell> cells_by_name(const llvm::Triple& triple) {
    llvm::StringMap<Cell> cells;
    const auto add = [&](const char* prefix, unsigned count, Cell (*cell_of)(unsigned)) {
        for (unsigned number = 0; number < count; ++number) cells[prefix + std::to_string(number)] = cell_of(number);
    };
    const auto name = [&](unsigned first, std::initializer_list<const char*> names) {
        for (const char* special : names) cells[special] = cell::integer(first++);
    };
    if (triple.isX86()) {
        add("R", 16, cell::integer);
        add("XMM", 16, cell::vector);
        name(0, {"RAX", "RCX", "RDX", "RBX", "RSP", "RBP", "RSI", "RDI"});
    } else if (triple.isAArch64()) {
        add("X", 29, cell::integer);
        add("Q", 32, cell::vector);
        name(29, {"FP", "LR", "SP"});
    } else {
        add("R", 13, cell::integer);
        add("S", 32, cell::vector);
        name(13, {"SP", "LR", "PC"});
    }
    return cells;
}

std::vector<Place> places_of(const llvm::MCRegisterInfo& registers, const llvm::Triple& triple) {
    std::vector<Place> places(registers.getNumRegs());
    const llvm::StringMap<Cell> cells = cells_by_name(triple);
    for (unsigned reg = 1; reg < places.size(); ++reg) {
        const auto found = cells.find(registers.getName(reg));
        if (found == cells.end()) continue;
        for (llvm::MCRegAliasIterator alias(reg, &registers, true); alias.isValid(); ++alias) {
            places[*alias].cells |= bit(found->second);
        }
    }
    for (const llvm::MCRegisterClass& group : registers.regclasses()) {
        const auto width = static_cast<std::uint8_t>(std::min(group.getSizeInBits() / 8, 64U));
        for (const llvm::MCPhysReg reg : group) places[reg].width = std::max(places[reg].width, width);
    }
    for (unsigned reg = 1; reg < places.size(); ++reg) {
        Place& place = places[reg];
        const llvm::StringRef name = registers.getName(reg);
        const auto is_any = [&](std::initializer_list<llvm::StringRef> names) {
            return llvm::is_contained(names, name);
        };
        place.cell = place.cells != 0 ? static_cast<Cell>(std::countr_zero(place.cells)) : cell::other;
        if (is_any({"XZR", "WZR", "EIZ", "RIZ"})) place.cell = cell::zero;
        place.is_high = triple.isX86() && is_any({"AH", "BH", "CH", "DH"});
        place.is_program_counter = is_any({"RIP", "PC"});
        place.is_flags = is_any({"EFLAGS", "CPSR", "NZCV"});
    }
    return places;
}

const llvm::Target& llvm_target(const std::string& triple) {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllDisassemblers();
    std::string error;
    const llvm::Target* target =
        llvm::TargetRegistry::lookupTarget(llvm_versions::registry_key(llvm::Triple(triple)), error);
    if (target == nullptr) throw std::runtime_error("this LLVM cannot disassemble " + triple + ": " + error);
    return *target;
}

}  // namespace

struct Decoder::Parts {
    Parts(const std::string& name, const std::string& features)
        : triple(name),
          target(llvm_target(name)),
          registers(target.createMCRegInfo(llvm_versions::registry_key(triple))),
          assembly(target.createMCAsmInfo(*registers, llvm_versions::registry_key(triple), {})),
          subtarget(target.createMCSubtargetInfo(llvm_versions::registry_key(triple), "", features)) {}

    llvm::Triple triple;
    const llvm::Target& target;
    std::unique_ptr<llvm::MCRegisterInfo> registers;
    std::unique_ptr<llvm::MCAsmInfo> assembly;
    std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
    std::unique_ptr<llvm::MCInstrInfo> descriptions{target.createMCInstrInfo()};
    llvm::MCContext context{triple, assembly.get(), registers.get(), subtarget.get()};
    std::unique_ptr<llvm::MCDisassembler> disassembler{target.createMCDisassembler(*subtarget, context)};
    std::unique_ptr<llvm::MCInstrAnalysis> analysis{target.createMCInstrAnalysis(descriptions.get())};
    std::unique_ptr<llvm::MCInstPrinter> printer{
        target.createMCInstPrinter(triple, triple.isX86() ? 1 : 0, *assembly, *descriptions, *registers)};

    std::vector<Place> places = places_of(*registers, triple);
    llvm::StringMap<Place> places_by_name{};
    std::vector<std::unique_ptr<Opcode>> opcodes{descriptions->getNumOpcodes()};
    llvm::MCInst instruction{};
    std::uint64_t address = 0;
    Decoded decoded{};

    [[nodiscard]] std::string print(const llvm::MCInst& which) const {
        std::string text;
        llvm::raw_string_ostream stream(text);
        // x86's printer counts a displacement from the address that it is given.
        printer->printInst(&which, triple.isX86() ? address + decoded.size : address, "", *subtarget, stream);
        std::ranges::replace(text, '\t', ' ');
        return llvm::StringRef(text).trim().str();
    }

    [[nodiscard]] Opcode describe(const llvm::MCInstrDesc& description) const {
        llvm::MCInst bare = instruction;
        bare.setFlags(0);
        Opcode opcode{description, descriptions->getName(instruction.getOpcode()), print(bare)};
        for (const llvm::MCPhysReg reg : description.implicit_uses()) opcode.implicit_reads.push_back(places[reg]);
        for (const llvm::MCPhysReg reg : description.implicit_defs()) opcode.implicit_writes.push_back(places[reg]);
        for (std::size_t i = 0; i < description.getNumOperands(); ++i) {
            if (description.operands()[i].OperandType != llvm::MCOI::OPERAND_MEMORY) continue;
            if (opcode.address_operands++ == 0) opcode.first_address_operand = i;
        }
        return opcode;
    }

    void read_operands(const llvm::MCInstrDesc& description) {
        decoded.operands.clear();
        decoded.condition = Condition::always;
        for (unsigned i = 0; i < instruction.getNumOperands(); ++i) {
            const llvm::MCOperand& operand = instruction.getOperand(i);
            const bool is_listed = i < description.getNumOperands();
            if (is_listed && description.operands()[i].isPredicate()) {
                if (operand.isImm())
                    decoded.condition = static_cast<Condition>(std::min<std::int64_t>(operand.getImm(), 14));
            } else if (operand.isReg()) {
                const bool ends_list = description.variadicOpsAreDefs() && i + 1 >= description.getNumOperands();
                const bool is_optional = is_listed && description.operands()[i].isOptionalDef();
                decoded.operands.push_back({.is_register = true,
                                            .is_written = i < description.getNumDefs() || ends_list || is_optional,
                                            .is_tied = description.getOperandConstraint(i, llvm::MCOI::TIED_TO) >= 0,
                                            .place = places[operand.getReg()]});
            } else {
                decoded.operands.push_back({.value = operand.isImm() ? operand.getImm() : 0});
            }
        }
    }
};

Decoder& Decoder::of(const Target& target, bool is_thumb) {
    using Set = std::pair<std::string, std::string>;
    const Set set = [&]() -> Set {
        if (target.architecture == Architecture::x86_32) return {"i686", ""};
        if (target.architecture == Architecture::x86_64) return {"x86_64", ""};
        if (target.architecture == Architecture::arm64) return {"aarch64", "+all"};
        if (is_thumb && target.system == System::bare_metal) return {"thumbv8m.main", "+fp-armv8,+dsp"};
        return {is_thumb ? "thumbv8a" : "armv8a", "+neon,+fp-armv8,+crypto,+crc"};
    }();
    static std::map<std::string, Decoder> decoders;
    return decoders.try_emplace(set.first, set.first, set.second).first->second;
}

Decoder::Decoder(const std::string& triple, const std::string& features)
    : parts_(std::make_unique<Parts>(triple, features)) {
    parts_->printer->setPrintBranchImmAsAddress(true);
    for (unsigned reg = 1; reg < parts_->places.size(); ++reg) {
        parts_->places_by_name[llvm::StringRef(parts_->registers->getName(reg)).lower()] = parts_->places[reg];
    }
    if (parts_->triple.isAArch64()) {
        parts_->places_by_name["x29"] = *place_named("fp");
        parts_->places_by_name["x30"] = *place_named("lr");
    }
}

Decoder::~Decoder() = default;

const Decoded* Decoder::decode(std::span<const std::uint8_t> bytes, std::uint64_t address) {
    Parts& parts = *parts_;
    std::uint64_t size = 0;
    parts.instruction = {};
    parts.address = address;
    if (bytes.empty() || parts.disassembler->getInstruction(parts.instruction, size, {bytes.data(), bytes.size()},
                                                            address, llvm::nulls()) != llvm::MCDisassembler::Success) {
        return nullptr;
    }
    Decoded& decoded = parts.decoded;
    decoded.size = static_cast<std::uint8_t>(size);
    const llvm::MCInstrDesc& description = parts.descriptions->get(parts.instruction.getOpcode());
    std::unique_ptr<Opcode>& opcode = parts.opcodes[parts.instruction.getOpcode()];
    if (!opcode) opcode = std::make_unique<Opcode>(parts.describe(description));
    decoded.opcode = opcode.get();
    parts.read_operands(description);

    std::uint64_t target = 0;
    const bool is_direct = (description.isBranch() || description.isCall()) &&
                           parts.analysis->evaluateBranch(parts.instruction, address, size, target);
    decoded.target = is_direct ? std::optional(target) : std::nullopt;
    return &decoded;
}

std::string Decoder::text() const { return parts_->print(parts_->instruction); }

void Decoder::reset() {
    constexpr std::array<std::uint8_t, 2> thumb_nop{0x00, 0xbf};
    constexpr int longest_block = 4;
    for (int i = 0; i < longest_block && parts_->triple.isThumb(); ++i) decode(thumb_nop, 0);
}

const Place* Decoder::place_named(std::string_view name) const {
    const auto found = parts_->places_by_name.find(name);
    return found != parts_->places_by_name.end() ? &found->second : nullptr;
}

}  // namespace convoke::binary

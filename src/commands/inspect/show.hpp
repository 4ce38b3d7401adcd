#pragma once

#include "binary/image.hpp"
#include "commands/inspect/inspect.hpp"
#include "report/answer.hpp"

namespace convoke {

Answer answer_inspect(const std::string& path, InspectRequest request, const OutputForm& form);

/// A row for each function, or with `in_detail` a section that shows the instructions.
std::string inspect_text(std::span<const Inspection> functions, bool in_detail, bool use_colour);
std::string inspect_json(std::span<const Inspection> functions);

constexpr std::string_view name_of(FileFormat format) {
    return std::to_array<std::string_view>({"ELF", "PE/COFF", "Mach-O"})[static_cast<std::size_t>(format)];
}

constexpr std::string_view name_of(FileKind kind) {
    return std::to_array<std::string_view>(
        {"object", "archive", "import library", "shared library", "program"})[static_cast<std::size_t>(kind)];
}

constexpr std::string_view name_of(FloatAbi abi) { return abi == FloatAbi::hard ? "hard" : "soft"; }

inline std::vector<std::string> names_of(std::span<const Convention> conventions) {
    std::vector<std::string> names;
    for (const Convention convention : conventions) names.emplace_back(name_of(convention));
    return names;
}

inline std::vector<std::string> registers_read(const Inspection& function) {
    std::vector<std::string> names;
    for (const ShownRead& shown : function.reads) {
        if (shown.read.reg) names.push_back(shown.place);
    }
    return names;
}

/// Where an instruction starts, as a disassembler shows it: without the bit that marks Thumb.
inline std::uint64_t shown_address(const Inspection& function, std::uint64_t address) {
    return binary::byte_address(address, function.member().target->architecture);
}

/// The place that the function writes through and hands back, as it would a hidden result pointer. Or empty.
inline std::string result_pointer_of(const Inspection& function) {
    const std::optional<CodeEvidence>& code = function.evidence.code;
    for (const ShownRead& shown : function.reads) {
        const std::optional<Read>& returned = code->returned_argument;
        const bool is_returned = returned && returned->reg == shown.read.reg && returned->stack == shown.read.stack;
        // AArch64 has a register for nothing else.
        if ((is_returned && shown.read.is_written_through) || shown.place == "x8") return shown.place;
    }
    return {};
}

}  // namespace convoke

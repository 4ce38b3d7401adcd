#pragma once

#include <array>

#include "binary/binary.hpp"
#include "commands/why/link_log.hpp"
#include "report/answer.hpp"

namespace convoke {

enum class Cause : std::uint8_t {
    convention,
    linkage,
    parameters,
    library_abi,
    architecture,
    not_exported,
    not_linked,
    not_defined,
    unknown,
};

constexpr std::string_view name_of(Cause cause) {
    return std::to_array<std::string_view>({"convention", "linkage", "parameters", "library_abi", "architecture",
                                            "not_exported", "not_linked", "not_defined",
                                            "unknown"})[static_cast<std::size_t>(cause)];
}

/// One complaint of the linker, explained.
struct LinkError {
    Cause cause = Cause::unknown;
    /// Sentences.
    std::string message{};
    std::string fix{};
    std::vector<std::string> notes{};

    /// As the log has it. Empty for a fault in a whole file.
    std::string symbol{};
    /// Empty for a C name.
    std::string declaration{};
    /// What the name asks for, in words.
    std::string asks_for{};
    /// The file that refers to the symbol, or that is at fault.
    std::string file{};
    std::size_t line = 0;

    /// The symbol that was meant, what it declares, and its file. Empty when there is none.
    std::string found{};
    std::string found_declaration{};
    std::string found_in{};
};

struct WhyRequest {
    /// Files and folders to search.
    std::vector<std::string> against{};
    /// What is linked for, where the log does not tell.
    std::optional<Target> target{};
};

struct WhyReport {
    std::vector<LinkError> errors{};
    std::size_t files_searched = 0;
    /// Why files in a folder were left out. A file that is named itself must be readable.
    std::vector<std::string> warnings{};
    /// One of those that the linker can read, and that may define any name.
    std::string unread_file{};
};

/// Throws InputError or BinaryError for an `against` that cannot be read.
WhyReport explain_link_log(std::string_view log, const WhyRequest& request);

Answer answer_why(std::string_view log, const WhyRequest& request, const OutputForm& form);

}  // namespace convoke

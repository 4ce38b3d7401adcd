#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace convoke {

/// Each spells names in its own way. gold counts as GNU ld.
enum class Linker : std::uint8_t { gnu, lld, microsoft, apple };

/// What a log tells of the platform that is linked for. Each part may be unknown.
struct Platform {
    enum class Family : std::uint8_t { unknown, elf, windows, apple };

    Family family = Family::unknown;
    /// As `Member::processor` has it.
    std::string_view processor{};
    std::uint32_t pointer_size = 0;

    /// Takes from `other` what is unknown here, unless the two contradict each other.
    void complete(const Platform& other);
    [[nodiscard]] bool contradicts(const Platform& other) const;
    friend auto operator<=>(const Platform&, const Platform&) = default;
};

/// A definition that the linker itself points at.
struct LinkerHint {
    std::string symbol{};
    std::string file{};
};

struct LinkMessage {
    enum class Kind : std::uint8_t {
        unresolved,
        /// MinGW linked `symbol` to the hint, a name with another decoration.
        fixed_up,
        /// The hint's file defines it, and is not on the command line.
        indirect,
        /// The hint's file defines it as hidden.
        hidden,
        // These have no symbol, and are about `file`.
        wrong_architecture,
        /// A warning, which is harmless if a fitting file is found later.
        skipped_file,
        float_abi,
        missing_library,
    };

    Kind kind = Kind::unresolved;
    Linker linker = Linker::gnu;
    /// As the log has it: decorated, or demangled.
    std::string symbol{};
    /// lld says so in words, where others show `__imp_`.
    bool is_import = false;
    /// It comes from a .def file or an option, which leave out the target's underscore.
    bool is_undecorated = false;
    /// The Korean message has nothing between a C name and its caller's.
    bool may_run_on = false;
    /// The file at fault, or the first that refers to the symbol.
    std::string file{};
    /// The linker's own words for a fault in a file.
    std::string words{};
    std::vector<LinkerHint> hints{};
    Platform platform{};
    /// Of its first mention, from 1.
    std::size_t line = 0;
};

/// Every linker complaint in a build log, once each and in order. Bytes that are not UTF-8 may occur.
std::vector<LinkMessage> read_link_log(std::string_view log);

struct LogLine {
    std::string text{};
    std::size_t number = 0;
};

/// The lines as the linker wrote them: without colours and typographic quotes, and joined where a console wrapped them.
std::vector<LogLine> restore_lines(std::string_view log);

/// The message that one line holds or starts. The symbol is empty when the line is cut before its end.
std::optional<LinkMessage> read_message(llvm::StringRef line);
std::optional<LinkMessage> read_microsoft_message(llvm::StringRef line);

/// From any of the names that linkers have for a processor, such as `i386:x86-64` or `ARM64`.
Platform platform_named(llvm::StringRef name);

/// What one decorated name on Windows tells of the size of a pointer, or 0.
std::uint32_t windows_pointer_size(llvm::StringRef symbol, bool is_caller);

bool is_symbol_character(char c);

}  // namespace convoke

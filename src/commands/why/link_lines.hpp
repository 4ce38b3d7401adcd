#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

#include "commands/why/link_log.hpp"

namespace convoke {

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

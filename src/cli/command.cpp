#include "cli/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace convoke::cli {

std::vector<std::string> Option::spellings() const {
    const std::size_t comma = names.find(',');
    if (comma == std::string::npos) return {names};
    return {names.substr(0, comma), names.substr(comma + 1)};
}

std::string Option::full_help() const {
    return choices.empty() ? help : fmt::format("{} [{}]", help, fmt::join(choices, "|"));
}

Option compiler_option(std::string& compiler, std::string names, std::string help) {
    return {std::move(names), "COMPILER", std::move(help), &compiler, {"gcc", "clang", "msvc"}};
}

}  // namespace convoke::cli

#include "common/text_file.hpp"

#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "common/input_error.hpp"

namespace convoke {
namespace {

/// Reads in blocks, because a pipe or a device has no size to check first.
std::string read_bytes(const std::string& path, const std::string& name) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> owned(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"),
                                                                std::fclose);
    std::FILE* file = path == "-" ? stdin : owned.get();
    std::string bytes;
    std::array<char, 1 << 16> block{};
    while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
        bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file));
        if (bytes.size() > max_text_bytes) {
            throw InputError(
                fmt::format("{} is past the limit of {} MiB. Give a smaller part of it.", name, max_text_bytes >> 20));
        }
    }
    if (file == nullptr || std::ferror(file) != 0) {
        throw InputError(
            fmt::format("cannot read {}: {}. Give the path of a readable text file.", name, std::strerror(errno)));
    }
    return bytes;
}

}  // namespace

std::string read_text_file(const std::string& path) {
    const std::string name = path == "-" ? "standard input" : fmt::format("'{}'", path);
    std::string text = read_bytes(path, name);
    if (const llvm::ArrayRef<char> bytes(text.data(), text.size()); llvm::hasUTF16ByteOrderMark(bytes)) {
        std::string converted;
        if (bytes.size() % 2 == 0 && llvm::convertUTF16ToUTF8String(bytes, converted)) text = std::move(converted);
    }
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    const auto is_control = [](char c) { return c >= '\0' && c < '\a'; };
    if (std::ranges::any_of(text, is_control)) {
        throw InputError(
            fmt::format("{} is binary, not text. Give text in UTF-8, or in "
                        "UTF-16 with a byte order mark.",
                        name));
    }
    return text;
}

}  // namespace convoke

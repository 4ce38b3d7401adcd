#include "binary/image.hpp"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <limits>

namespace convoke::binary {
namespace {

std::optional<std::int64_t> little_endian(std::span<const std::uint8_t> bytes, unsigned size, bool is_signed) {
    if (size == 0 || size > 8 || bytes.size() < size) return std::nullopt;
    std::uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i) value |= std::uint64_t{bytes[i]} << (8 * i);
    return is_signed ? llvm::SignExtend64(value, 8 * size) : static_cast<std::int64_t>(value);
}

/// Whatever follows an x86 `call` opcode is taken for a displacement. A stray byte rarely hits the
/// one kind of address that is ever looked up here, the end of another call.
void add_call_targets(Image& image, const Section& section) {
    constexpr std::uint8_t call = 0xe8;
    for (std::size_t at = 0; at + 5 <= section.bytes.size(); ++at) {
        if (section.bytes[at] != call) continue;
        const auto distance = static_cast<std::uint64_t>(*little_endian(section.bytes.subspan(at + 1), 4, true));
        const std::uint64_t target = at + 5 + distance;
        if (distance != 0 && target < section.bytes.size()) image.likely_starts.push_back(section.address + target);
    }
}

}  // namespace

void Image::finish() {
    std::ranges::sort(sections, {}, &Section::address);
    // Of those with one start, the longest stays.
    std::ranges::sort(functions,
                      [](Extent a, Extent b) { return a.start != b.start ? a.start < b.start : a.end > b.end; });
    functions.erase(std::ranges::unique(functions, {}, &Extent::start).begin(), functions.end());
    // Elsewhere every function that calls has unwind data, or a frame that gives a wrong path away.
    if (target.architecture == Architecture::x86_32) {
        for (const Section& section : sections) {
            if (section.is_code) add_call_targets(*this, section);
        }
    }
    std::ranges::sort(likely_starts);
}

const Section* Image::section_at(std::uint64_t address) const {
    const auto after = std::ranges::upper_bound(sections, address, {}, &Section::address);
    if (after == sections.begin()) return nullptr;
    const Section& section = *std::prev(after);
    return address - section.address < section.bytes.size() ? &section : nullptr;
}

bool Image::is_code(std::uint64_t address) const {
    const Section* section = section_at(address);
    return section != nullptr && section->is_code;
}

std::span<const std::uint8_t> Image::bytes_at(std::uint64_t address) const {
    const Section* section = section_at(address);
    return section != nullptr ? section->bytes.subspan(address - section->address) : std::span<const std::uint8_t>{};
}

std::optional<std::int64_t> Image::integer_at(std::uint64_t address, unsigned size, bool is_signed) const {
    return little_endian(bytes_at(address), size, is_signed);
}

bool Image::starts_function(std::uint64_t address) const {
    return std::ranges::binary_search(functions, address, {}, &Extent::start);
}

const Extent* Image::extent_at(std::uint64_t address) const {
    const auto after = std::ranges::upper_bound(functions, address, {}, &Extent::start);
    return after != functions.begin() && address < std::prev(after)->end ? &*std::prev(after) : nullptr;
}

Extent Image::surroundings(std::uint64_t address) const {
    if (const Extent* extent = extent_at(address)) return *extent;
    const auto after = std::ranges::upper_bound(functions, address, {}, &Extent::start);
    return {after == functions.begin() ? 0 : std::prev(after)->start,
            after == functions.end() ? std::numeric_limits<std::uint64_t>::max() : after->start};
}

// LLVM's reader would also parse every unwind program, which takes longer than the analysis of a
// few functions. Compilers write a record's range as two 4-byte numbers, the first relative to
// itself; a record in another encoding does not land in code, and is left out.
void add_unwind_extents(Image& image, const Section& frames) {
    for (std::size_t at = 0; at + 16 <= frames.bytes.size();) {
        const auto word = [&](std::size_t index, bool is_signed) {
            return static_cast<std::uint64_t>(*little_endian(frames.bytes.subspan(at + 4 * index), 4, is_signed));
        };
        const bool describes_function = word(0, false) >= 12 && word(1, false) != 0;
        const std::uint64_t start = frames.address + at + 8 + word(2, true);
        const std::uint64_t size = word(3, false);
        if (describes_function && size == 0 && image.is_code(start)) image.empty_functions.insert(start);
        if (describes_function && size != 0 && image.is_code(start) && size <= image.bytes_at(start).size()) {
            image.functions.push_back({start, start + size});
        }
        at += 4 + word(0, false);
    }
}

}  // namespace convoke::binary

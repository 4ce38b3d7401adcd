#include <algorithm>

#include "binary/code/listing.hpp"

namespace convoke::binary {
namespace {

constexpr std::uint32_t max_unchecked_entries = 256;

std::optional<std::uint64_t> target_of(const Image& image, const Content& destination, std::uint32_t index) {
    std::optional<std::int64_t> entry = index;
    if (destination.is(Content::Kind::table)) {
        const std::uint64_t at =
            image.sections.front().address + destination.table + std::uint64_t{index} * destination.width;
        const bool is_offset = destination.width == 4 && destination.number != 0;
        entry = image.integer_at(at, destination.width, destination.is_signed || is_offset);
    }
    if (!entry) return std::nullopt;
    const std::uint64_t target = static_cast<std::uint64_t>(destination.number) +
                                 (static_cast<std::uint64_t>(*entry) << (destination.shift & 63));
    return image.target.pointer_size() == 4 ? target & 0xffffffff : target;
}

}  // namespace

Listing::JumpTable Listing::jump_table(std::uint64_t address, const State& state,
                                       const std::set<const Extent*>& parts) {
    const Content& destination = state.cells[cell::destination];
    const std::uint32_t entries = state.entries;
    const Architecture architecture = image_.target.architecture;
    const std::uint64_t jump = byte_address(address, architecture);
    const bool is_table = destination.is(Content::Kind::table);
    // Arm jumps into a row of branches.
    const bool is_row =
        destination.is(Content::Kind::indexed) && architecture == Architecture::arm32 && destination.shift == 2;
    // Without a check, only the function's own extent tells where the table ends. Small offsets always fall inside it.
    const bool can_be_sized = image_.extent_at(jump) != nullptr ? entries != 0 || (is_table && destination.width >= 4)
                                                                : entries != 0 && (!state.entries_are_masked || is_row);
    if (!(is_table || is_row) || !can_be_sized) return {};

    const Extent around = image_.surroundings(jump);
    JumpTable table{.is_whole = entries != 0};
    bool stays_inside = false;
    for (std::uint32_t index = 0; index < (entries != 0 ? entries : max_unchecked_entries); ++index) {
        const std::optional<std::uint64_t> target = target_of(image_, destination, index);
        const std::uint64_t start = byte_address(target.value_or(0), architecture);
        const bool is_inside = start > around.start && start < around.end;
        // A case that cannot occur may point at the function's end.
        if (target && entries != 0 && start == around.end) continue;
        // The check may have been of something else, so other code must be known for the function's cold part.
        const bool is_plausible =
            (is_inside || (entries != 0 && parts.contains(image_.extent_at(start)))) && starts_instruction(start);
        if (!target || !image_.is_code(start) || !is_plausible) {
            table.is_whole = false;
            break;
        }
        stays_inside |= is_inside;
        table.targets.push_back(*target);
    }
    if (!stays_inside) return {};
    if (is_table) {
        const std::uint64_t start = image_.sections.front().address + destination.table;
        table.bytes = {start, start + table.targets.size() * destination.width};
    }
    std::ranges::sort(table.targets);
    table.targets.erase(std::ranges::unique(table.targets).begin(), table.targets.end());
    return table;
}

}  // namespace convoke::binary

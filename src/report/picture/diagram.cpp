#include "report/picture/diagram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "declaration/places.hpp"
#include "report/machine.hpp"
#include "report/members.hpp"
#include "report/text.hpp"

namespace convoke {
namespace {

using enum Cell::Fill;

constexpr std::ptrdiff_t most_rows = 40;
constexpr std::ptrdiff_t low_rows_kept = 16;
constexpr std::ptrdiff_t high_rows_kept = 4;

std::vector<Cell> cells_in(const ShownValue& shown, std::uint32_t offset, std::uint32_t size) {
    std::vector<Cell> cells;
    for (const FieldRange& member : members_in(*shown.value.type, offset, size)) {
        switch (member.kind) {
        case FieldRange::Kind::named:
            cells.push_back({member.size, value, shown.name + member.path, member.name()});
            break;
        case FieldRange::Kind::padding: cells.push_back({member.size, padding, "padding", "pad"}); break;
        case FieldRange::Kind::elided:
            cells.push_back({member.size, value, fmt::format("more of {}", shown.name), "..."});
        }
    }
    return cells;
}

void fill_up(Box& box, std::uint32_t size, Cell cell) {
    if (box.size() >= size) return;
    cell.size = size - box.size();
    box.cells.push_back(std::move(cell));
}

class BoxBuilder {
public:
    explicit BoxBuilder(Diagram& diagram)
        : diagram_(diagram), call_(diagram.call), machine_(machine_of(call_.function.target)) {}

    void build() {
        const Plan& plan = call_.plan;
        const std::size_t result = diagram_.values.size() - 1;
        if (plan.result.is_indirect()) add_value(result, diagram_.registers);
        for (std::size_t index = 0; index < result; ++index) add_value(index, diagram_.registers);
        if (!plan.result.is_indirect()) add_value(result, diagram_.result);
        if (plan.returned_pointer) {
            diagram_.result.push_back({Box::Role::value,
                                       {{machine_.word, address, "&result"}},
                                       register_name(plan.returned_pointer, machine_.architecture),
                                       result});
        }
        if (plan.constant) {
            diagram_.registers.push_back({Box::Role::constant,
                                          {{machine_.word, frame, fmt::format("{}", plan.constant->value)}},
                                          constant_name(call_)});
        }
        if (plan.facts.is_native) finish_stack();
    }

private:
    void add_value(std::size_t index, std::vector<Box>& registers) {
        const ShownValue& shown = diagram_.values[index];
        if (!call_.plan.facts.is_native && shown.value.mode != Mode::ignored) {
            if (std::ssize(registers) < most_rows)
                registers.push_back({Box::Role::value, {{1, value, shown.name}}, "", index, shown.colour});
        }
        for (const Piece& piece : shown.value.pieces()) {
            Box box{.role = Box::Role::value, .cells = {}, .value = index, .colour = shown.colour};
            if (shown.value.is_indirect()) {
                box.cells = {{piece.size, address, "&" + shown.name}};
                box.pointee = cells_in(shown, 0, shown.value.type->size);
            } else {
                box.cells = cells_in(shown, piece.offset, piece.size);
            }
            if (piece.extension != Extension::none) {
                const std::string_view kind = piece.extension == Extension::sign ? "sign" : "zero";
                fill_up(box, call_.plan.facts.extends_to,
                        {0, extension, fmt::format("{}-extended", kind), fmt::format("{}-ext", kind)});
            }
            if (piece.reg) {
                box.place = register_name(piece.reg, machine_.architecture);
                if (piece.reg.bank != Bank::x87) fill_up(box, align_up(piece.size, machine_.word), {0, unused});
                registers.push_back(std::move(box));
            } else {
                add_rows(std::move(box), piece.stack);
            }
        }
    }

    /// Starts a row at each cell that starts a word.
    void add_rows(Box whole, std::uint32_t stack) {
        std::vector<Cell> cells = std::exchange(whole.cells, {});
        for (Cell& cell : cells) {
            if (&cell == &cells.front() || stack % machine_.word == 0) {
                whole.stack = stack;
                diagram_.stack.push_back(whole);
            }
            stack += cell.size;
            diagram_.stack.back().cells.push_back(std::move(cell));
        }
    }

    static Box plain_row(Box::Role role, std::int64_t stack, std::int64_t size, std::string text) {
        const Cell::Fill fill = role == Box::Role::padding ? padding : frame;
        return {.role = role, .cells = {{static_cast<std::uint32_t>(size), fill, std::move(text)}}, .stack = stack};
    }

    /// Accounts for every byte up to the end of what the caller reserves.
    void fill_gaps(std::vector<Box>& rows) const {
        std::vector<Box> filled;
        std::uint32_t end = 0;
        const auto fill_to = [&](std::uint32_t next) {
            if (!filled.empty()) {
                const std::uint32_t slot_end = std::max(end, std::min(next, align_up(end, machine_.word)));
                fill_up(filled.back(), filled.back().size() + slot_end - end, {0, unused});
                end = slot_end;
            }
            if (end < next) filled.push_back(plain_row(Box::Role::padding, end, next - end, "padding"));
        };
        for (Box& row : rows) {
            const auto start = static_cast<std::uint32_t>(*row.stack);
            fill_to(start);
            end = start + row.size();
            filled.push_back(std::move(row));
        }
        fill_to(reserved_bytes(call_));
        rows = std::move(filled);
    }

    static void elide_middle(std::vector<Box>& rows) {
        if (std::ssize(rows) <= most_rows) return;
        const auto first = rows.begin() + low_rows_kept;
        const auto last = rows.end() - high_rows_kept;
        *first = plain_row(Box::Role::elided, *first->stack, *last->stack - *first->stack, "more arguments");
        rows.erase(first + 1, last);
    }

    void finish_stack() {
        std::vector<Box>& rows = diagram_.stack;
        if (const std::uint32_t shadow = call_.plan.facts.shadow_space; shadow > 0) {
            rows.push_back(plain_row(Box::Role::shadow, 0, shadow, "shadow space"));
        }
        std::ranges::stable_sort(rows, {}, &Box::stack);
        fill_gaps(rows);
        elide_middle(rows);
        std::ranges::reverse(rows);

        const std::int64_t word = machine_.word;
        if (!machine_.link_register.empty()) {
            diagram_.registers.push_back({Box::Role::return_address,
                                          {{machine_.word, frame, "return address"}},
                                          std::string(machine_.link_register)});
        }
        rows.push_back(plain_row(Box::Role::return_address, -word, word,
                                 machine_.link_register.empty()
                                     ? "return address"
                                     : fmt::format("return address (saved {})", machine_.link_register)));
        rows.push_back(
            plain_row(Box::Role::saved_frame, -2 * word, word, fmt::format("saved {}", machine_.frame_pointer)));
        const std::int64_t lowest_on_entry = machine_.link_register.empty() ? -word : 0;
        for (Box& row : rows) {
            if (*row.stack >= 0) row.place = fmt::format("+{}", *row.stack);
            if (*row.stack >= lowest_on_entry)
                row.entry_address = entry_address_name(*row.stack, machine_.architecture);
            row.frame_address = machine_.frame_address(*row.stack);
            if (row.cells.size() == 1 && row.size() > 2 * word) {
                row.cells.front().text += fmt::format(", {}", count_of(row.size(), "byte"));
            }
        }
    }

    Diagram& diagram_;
    const Call& call_;
    Machine machine_;
};

}  // namespace

std::uint32_t size_of(std::span<const Cell> cells) {
    return std::accumulate(cells.begin(), cells.end(), 0U,
                           [](std::uint32_t sum, const Cell& cell) { return sum + cell.size; });
}

Diagram::Diagram(const Call& call) : call(call), values(values_of(call)) { BoxBuilder(*this).build(); }

}  // namespace convoke

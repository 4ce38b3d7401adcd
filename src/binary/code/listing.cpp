#include "binary/code/listing.hpp"

#include <fmt/format.h>

#include <utility>

#include "binary/code/lift.hpp"

namespace convoke::binary {
namespace {

Decoder& decoder_for(const Image& image, std::uint64_t address) {
    return Decoder::of(image.target, byte_address(address, image.target.architecture) != address);
}

/// LLVM prints all numbers in one base, but `ret 8` reads best in decimal and an address does not.
std::string with_hexadecimal_addresses(const std::string& text) {
    constexpr std::size_t long_number = 7;
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_of(" [],#-", at), text.size());
        const std::string word = text.substr(at, end - at);
        const bool is_address = word.size() >= long_number && word.find_first_not_of("0123456789") == word.npos;
        result +=
            (is_address ? fmt::format("{:#x}", std::strtoull(word.c_str(), nullptr, 10)) : word) + text.substr(end, 1);
        at = end + 1;
    }
    return result;
}

/// Compilers pad to at most a cache line.
constexpr std::uint64_t max_padding = 64;

}  // namespace

Listing::Line& Listing::decode(std::uint64_t address) {
    Line& line = lines_.emplace_back();
    by_address_.emplace(address, &line);
    Instruction& instruction = line.instruction;
    instruction.address = address;
    const std::uint64_t start = byte_address(address, machine_.architecture);
    Decoder& decoder = decoder_for(image_, address);
    const Decoded* decoded = image_.is_code(start) ? decoder.decode(image_.bytes_at(start), start) : nullptr;
    if (decoded == nullptr) {
        instruction.flow = Flow::invalid;
        decoder.reset();
        return line;
    }
    instruction.size = decoded->size;
    if (machine_.link == cell::other) {
        lift_x86(*decoded, image_, instruction);
    } else {
        lift_arm(*decoded, decoder, image_, instruction);
    }
    if (instruction.target && machine_.word == 4) *instruction.target &= 0xffffffff;
    // A function may also have two entries, or start before its unwind data as a hot-patch prologue does.
    const std::uint64_t end = start + instruction.size;
    const Extent* extent = image_.extent_at(start);
    line.ends_function = extent != nullptr ? end >= extent->end : instruction.is_padding && image_.starts_function(end);
    return line;
}

Listing::Line& Listing::at(std::uint64_t address) {
    if (const auto found = by_address_.find(address); found != by_address_.end()) return *found->second;
    Line& line = decode(address);
    Line* last = &line;
    for (unsigned i = 0; i < line.instruction.governs && last->instruction.flow != Flow::invalid; ++i) {
        last = last->next = &decode(last->instruction.end());
    }
    if (last != &line) decoder_for(image_, address).reset();
    return line;
}

Listing::Line& Listing::after(Line& line) {
    if (line.next == nullptr) line.next = &at(line.instruction.end());
    return *line.next;
}

void Listing::forget_blocks() {
    for (Line& line : lines_) {
        line.starts_block = false;
        line.ran_in = nullptr;
    }
}

bool Listing::learn_literals() {
    constexpr Cell program_counter = 15;
    const std::size_t known = literals_.size();
    for (const Extent& table : std::exchange(tables_, {})) {
        for (std::uint64_t word = (table.start + 3) / 4; word < table.end / 4 && image_.is_code(table.start); ++word)
            literals_.insert(word);
    }
    for (const Line& line : lines_) {
        if (machine_.architecture != Architecture::arm32) break;
        for (const Step& step : line.instruction.steps) {
            if (line.ran_in == nullptr || step.action != Action::load || step.sum.base != program_counter ||
                step.sum.index != cell::zero)
                continue;
            // The first step gives `pc` its value.
            literals_.insert(static_cast<std::uint64_t>(line.instruction.steps.front().sum.offset + step.sum.offset) /
                             4);
        }
    }
    const auto ran_through_data = [&](const Line& line) {
        return line.ran_in != nullptr && literals_.contains(line.instruction.address / 4);
    };
    return literals_.size() != known && std::ranges::any_of(lines_, ran_through_data);
}

/// A pool's first words may belong to paths that were not followed. But data that passes for a load marks
/// some stray word, so it takes two, or the very first.
bool Listing::leads_into_literals(Line& call) {
    constexpr int reach = 16;
    std::unordered_set<std::uint64_t> words;
    Line* line = &call;
    for (int i = 0; i < reach && !literals_.empty() && (line == &call || line->instruction.flow == Flow::next); ++i) {
        line = &after(*line);
        if (literals_.contains(line->instruction.address / 4)) words.insert(line->instruction.address / 4);
        if (words.size() > (i < 2 ? 0U : 1U)) return true;
    }
    return false;
}

Listing::Sequel Listing::sequel_of(Line& call) {
    if (leads_into_literals(call)) return Sequel::suspect;
    const auto start_of = [&](const Line& line) {
        return byte_address(line.instruction.address, machine_.architecture);
    };
    const std::uint64_t end = start_of(call) + call.instruction.size;
    const Extent* extent = image_.extent_at(start_of(call));
    Line* line = &call;
    for (std::uint64_t at = end;; at += line->instruction.size) {
        if ((extent != nullptr && at >= extent->end) || image_.starts_function(at) || !image_.is_code(at)) {
            return Sequel::end_of_function;
        }
        line = &after(*line);
        if (line->instruction.flow == Flow::breakpoint && (extent == nullptr || line->ends_function))
            return Sequel::end_of_function;
        if (!line->instruction.is_padding || at - end >= max_padding) break;
    }
    if (extent != nullptr) return Sequel::same_function;
    const std::uint64_t next = start_of(*line);
    if (is_prologue(*line)) return Sequel::end_of_function;
    if (next % 16 == 0 && next != end && !is_loop_head(*line)) {
        // Unoptimised code has a lone `nop` before its epilogue, and Win64 one after a last call.
        const bool is_lone_nop =
            call.next->next == line && call.next->instruction.size == (machine_.link == cell::other ? 1 : 4);
        if (!is_lone_nop) return Sequel::suspect;
    }
    return std::ranges::binary_search(image_.likely_starts, next) ? Sequel::suspect : Sequel::same_function;
}

/// Compilers align the top of a loop as they do a function.
bool Listing::is_loop_head(Line& head) {
    constexpr int longest_loop = 400;
    Line* line = &head;
    for (int i = 0; i < longest_loop && line->instruction.flow != Flow::invalid; ++i) {
        const Instruction& instruction = line->instruction;
        if (instruction.flow == Flow::jump && instruction.target == head.instruction.address) {
            // An unconditional jump may be another function's tail call.
            return instruction.condition != Condition::always;
        }
        line = &after(*line);
    }
    return false;
}

/// Whether the code saves the frame pointer and sets it, or saves the link register.
bool Listing::is_prologue(Line& first) {
    const bool has_link = machine_.link != cell::other;
    const auto saves = [&](const Step& step) {
        return step.action == Action::store &&
               (has_link ? step.cell == machine_.link : step.is_stacking && step.cell == x86::bp);
    };
    const auto sets = [](const Step& step) {
        return step.action == Action::assign && step.cell == x86::bp && step.sum.base == x86::sp &&
               step.sum.offset == 0;
    };
    return std::ranges::any_of(first.instruction.steps, saves) &&
           (has_link || std::ranges::any_of(after(first).instruction.steps, sets));
}

bool Listing::starts_instruction(std::uint64_t address) {
    const Extent* extent = image_.extent_at(address);
    if (machine_.link != cell::other || extent == nullptr) return true;
    std::vector<std::uint64_t>& row = rows_[extent->start];
    if (row.empty()) row.push_back(extent->start);
    while (row.back() < address) {
        const Instruction& instruction = at(row.back()).instruction;
        // Data lies between, so nothing is known of what follows.
        if (instruction.size == 0) return true;
        row.push_back(instruction.end());
    }
    return std::ranges::binary_search(row, address);
}

std::vector<Listing::Line*> Listing::straight_run(std::uint64_t entry) {
    constexpr int longest_helper = 48;
    std::vector<Line*> lines;
    Line* line = &at(entry);
    for (int i = 0; i < longest_helper && line->instruction.condition == Condition::always; ++i) {
        const Instruction& instruction = line->instruction;
        if (instruction.flow == Flow::jump && instruction.target) {
            line = &at(*instruction.target);
            continue;
        }
        lines.push_back(line);
        if (instruction.flow == Flow::ret) return lines;
        if (instruction.flow != Flow::next && instruction.flow != Flow::call) break;
        line = &after(*line);
    }
    return {};
}

std::int64_t Listing::adjustment_after(Line& call) {
    constexpr int reach = 12;
    std::int64_t popped = 0;
    Line* line = &after(call);
    for (int i = 0; i < reach && line->instruction.flow == Flow::next; ++i, line = &after(*line)) {
        const std::vector<Step>& steps = line->instruction.steps;
        const auto moves_it = [&](const Step& step) {
            return step.action == Action::assign && step.cell == machine_.stack_pointer;
        };
        if (std::ranges::none_of(steps, moves_it)) continue;
        const Step& first = steps.front();
        if (first.action == Action::load && first.is_stacking && steps.size() == 2 &&
            (machine_.scratch & bit(first.cell)) != 0) {
            // Small code removes arguments with `pop ecx`.
            popped += machine_.word;
            continue;
        }
        const bool is_plain = first.action == Action::assign && first.sum.base == machine_.stack_pointer;
        return popped + (is_plain ? first.sum.offset : 0);
    }
    return popped;
}

std::string print_instruction(const Image& image, std::uint64_t address) {
    const std::uint64_t start = byte_address(address, image.target.architecture);
    Decoder& decoder = decoder_for(image, address);
    std::string text = decoder.decode(image.bytes_at(start), start) != nullptr ? decoder.text() : "";
    decoder.reset();
    return with_hexadecimal_addresses(text);
}

}  // namespace convoke::binary

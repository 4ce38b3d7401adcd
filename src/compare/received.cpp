#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compare/leaves.hpp"
#include "compare/remarks.hpp"
#include "declaration/places.hpp"

namespace convoke {
namespace {

constexpr std::size_t max_parts = 4;

/// Joins transfers that continue one another, and drops those into the reader's padding.
std::vector<Transfer> runs_of(const Reading& reading, const Value& read) {
    std::vector<Transfer> runs;
    const bool has_padding = !read.is_indirect() && (reading.is_intact || holds_data(*read.type));
    for (const Transfer& transfer : reading.transfers) {
        if (has_padding && !holds_data(*read.type, transfer.place.offset, transfer.place.size)) continue;
        Transfer* last = runs.empty() ? nullptr : &runs.back();
        if (last != nullptr && last->content == transfer.content && last->source == transfer.source &&
            (transfer.content == Content::garbage ||
             last->source_offset + transfer.place.offset == transfer.source_offset + last->place.offset)) {
            last->place.size = transfer.place.offset + transfer.place.size - last->place.offset;
        } else {
            runs.push_back(transfer);
        }
    }
    return runs;
}

std::string describe_run(const Call& sender, const Transfer& run, std::string_view quote) {
    if (run.content == Content::garbage) return "garbage";
    if (run.content == Content::zero_extension) return "zeros";
    if (run.source == result_pointer_id) return "the hidden result pointer";
    std::string name =
        run.source == result_id ? "the callee's result" : fmt::format("{0}{1}{0}", quote, label_of(sender, run.source));
    const Value& value = value_of(sender.plan, run.source);
    if (run.content == Content::sign_extension) return "the sign of " + name;
    if (run.content == Content::address) {
        if (run.source == result_id) return "the address of " + name;
        return fmt::format("the address of a {} of {}", value.mode == Mode::indirect_copy ? "copy" : "temporary copy",
                           name);
    }
    const std::uint32_t end = run.source_offset + run.place.size;
    const bool is_whole = run.source_offset == 0 && !holds_data(*value.type, end, value.type->size);
    if (is_whole || run.place.reg.bank == Bank::x87) return name;
    if (run.place.size == 1) return fmt::format("byte {} of {}", run.source_offset, name);
    return fmt::format("bytes {}-{} of {}", run.source_offset, end - 1, name);
}

std::string describe(const Diff& diff, const Reading& reading, std::string_view quote) {
    const bool is_result = reading.reader == result_id;
    const Call& sender = is_result ? diff.callee : diff.caller;
    const Value& read = value_of((is_result ? diff.caller : diff.callee).plan, reading.reader);
    if (read.is_indirect() && reading.is_intact && reading.counterpart.role == ValueId::Role::parameter) {
        return fmt::format("{0}{1}{0}", quote, label_of(sender, reading.counterpart));
    }
    if (is_result && read.is_indirect()) return reading.is_intact ? "the callee's result" : "garbage";

    std::vector<std::string> parts;
    for (const Transfer& run : runs_of(reading, read)) {
        parts.push_back(parts.size() < max_parts ? describe_run(sender, run, quote) : "more");
        if (parts.size() > max_parts) break;
    }
    if (parts.empty() && reading.counterpart) return label_of(sender, reading.counterpart);
    return parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", then "));
}

}  // namespace

std::string describe_received(const Diff& diff, const Reading& reading) { return describe(diff, reading, ""); }
std::string quote_received(const Diff& diff, const Reading& reading) { return describe(diff, reading, "'"); }

std::string places_read(const Reading& reading, Architecture architecture) {
    std::vector<std::string> names;
    const Piece* last = nullptr;
    for (const Transfer& transfer : reading.transfers) {
        const Piece& place = transfer.place;
        const bool continues =
            last != nullptr && last->reg == place.reg && (place.reg || last->stack + last->size == place.stack);
        if (!continues) names.push_back(place_name(place, architecture));
        last = &place;
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string whereabouts(const Value& value, Architecture architecture) {
    if (value.piece_count == 0) return "nowhere";
    return fmt::format("{}{} {}", value.is_indirect() ? "by address " : "", value.pieces()[0].reg ? "in" : "at",
                       place_names(value, architecture));
}

std::string label_of(const Call& call, ValueId value) {
    if (value.role != ValueId::Role::parameter) return value == result_id ? "result" : "result pointer";
    const std::string& name = call.function.params[value.index].name;
    const bool has_this = call.function.signature.kind != FunctionKind::plain;
    return name.empty() ? fmt::format("arg{}", value.index + (has_this ? 0 : 1)) : name;
}

std::string type_of(const Call& call, ValueId value) {
    return value.role == ValueId::Role::parameter ? call.function.params[value.index].type : call.function.result_type;
}

}  // namespace convoke

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "common/input_error.hpp"
#include "import/pasted/custom_notation.hpp"
#include "lower/register_names.hpp"

namespace convoke::pasted {
namespace {

/// IDA's scattered form, `0:x0, 8:w1.1`, as far as a pair can say it.
std::optional<CustomPlace> parse_scattered(llvm::StringRef text, Architecture architecture) {
    llvm::SmallVector<llvm::StringRef> parts;
    text.split(parts, ',');
    if (parts.size() > 2) return std::nullopt;
    CustomPlace place;
    for (llvm::StringRef part : parts) {
        part = part.trim();
        unsigned offset = 0;
        if (part.consumeInteger(10, offset) || !part.consume_front(":")) return std::nullopt;
        const auto [name, size_text] = part.split('.');
        const auto named = parse_place(name, architecture);
        if (!named || named->high || offset != place.low.width) return std::nullopt;
        Register reg = named->low;
        if (!size_text.empty()) {
            unsigned size = 0;
            if (size_text.getAsInteger(10, size) || size == 0 || size > reg.width) return std::nullopt;
            // The width of a vector register is part of its name.
            if (reg.bank == Bank::integer) reg.width = static_cast<std::uint8_t>(size);
        }
        (place.low ? place.high : place.low) = reg;
    }
    return place;
}

std::optional<CustomPlace> parse(std::string_view text, Architecture architecture) {
    const auto place = parse_place(text, architecture);
    return place ? place : parse_scattered(text, architecture);
}

/// Suggests the first target on which `is_known` holds.
std::string unknown(std::string_view what, const Target& target, auto is_known) {
    const std::string fault = fmt::format("{} on {}.", what, target.name);
    for (const Target& other : targets) {
        if (is_known(other.architecture))
            return fmt::format("{} Add a {} such as {}.", fault, setting_name(Setting::target), other.name);
    }
    return fault + " Write registers as a disassembler does.";
}

std::string why_no_place(std::string_view text, const Target& target) {
    const std::string place = fmt::format("'@<{}>'", text);
    const auto is_known = [&](Architecture architecture) { return parse(text, architecture).has_value(); };
    if (text.empty()) return place + " names no register. Write one, or remove it.";
    if (text.find('^') != text.npos) {
        return place +
               " gives an offset, which Convoke does not model. Leave the place out: such parameters take the "
               "stack's slots in order, and an unused one fills a gap.";
    }
    if (text.size() == 2 && parse_registers(text, target.architecture)) {
        return place + " is a flag, in which Convoke passes no value. Leave that value out of the declaration.";
    }
    const bool is_scattered = text.find(',') != text.npos && text.find(':') != text.npos;
    const auto is_known_on = [&](const Target& other) { return is_known(other.architecture); };
    if (is_scattered && std::ranges::none_of(targets, is_known_on)) {
        return place +
               " is not one register, nor two that hold a value's bytes in order. Declare each part as a value of "
               "its own.";
    }
    return unknown(place + " is no register or pair of registers", target, is_known);
}

}  // namespace

std::string read_places(const CustomNotation& notation, const Target& target, OwnedPlaces& out) {
    if (notation.is_repeated) return "the declaration gives a place, a convention or __spoils twice. Remove one.";
    std::string error;
    const auto read = [&](const std::optional<std::string>& text) {
        if (!text || !error.empty()) return CustomPlace{};
        const auto place = parse(*text, target.architecture);
        if (!place) error = why_no_place(*text, target);
        return place.value_or(CustomPlace{});
    };
    out.places.result = read(notation.result);
    for (const CustomNotation::Parameter& parameter : notation.params) out.params.push_back(read(parameter.place));
    out.places.params = out.params;
    if (!error.empty() || !notation.spoils) return error;

    const std::string& list = *notation.spoils;
    out.places.spoiled = parse_registers(list, target.architecture);
    if (out.places.spoiled) return {};
    return unknown(fmt::format("'__spoils<{}>' is no list of registers", list), target,
                   [&](Architecture architecture) { return parse_registers(list, architecture).has_value(); });
}

}  // namespace convoke::pasted

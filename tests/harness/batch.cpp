#include "harness/batch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "harness/target/protocol.h"

namespace convoke::harness {
namespace {

constexpr std::uint32_t given_room = SHARED_KEPT - SHARED_GIVEN;

/// What the special members of generated classes call.
constexpr std::string_view class_support =
    "extern \"C\" void *memcpy(void *, const void *, __SIZE_TYPE__);\n"
    "static void destroyed();\n";

/// Marks the bits that hold data, and gives each `bool` a valid value.
void mark(const Type& type, std::uint32_t offset, Datum& datum) {
    if (type.element != nullptr) {
        for (std::uint32_t index = 0; index < type.count; ++index) {
            mark(*type.element, offset + index * type.element->size, datum);
        }
    } else if (!type.is_record()) {
        std::fill_n(datum.mask.begin() + offset, type.format == FloatFormat::x87 ? 10 : type.size, 0xff);
        if (type.kind == Kind::boolean) datum.bytes[offset] = 1;
    }
    for (const Field& field : type.fields) {
        // Constructors write table pointers of their own.
        const bool is_declared = field.is_base || (field.name != nullptr && field.name[0] == 'm');
        if (field.is_padding || (!is_declared && (type.traits.polymorphic || type.traits.has_virtual_bases))) continue;
        if (!field.is_bit_field) mark(*field.type, offset + field.offset(), datum);
        for (std::uint64_t bit = field.bit_offset; bit < field.bit_offset + field.bit_width; ++bit) {
            datum.mask[offset + bit / 8] |= static_cast<std::uint8_t>(1U << (bit % 8));
        }
    }
}

/// Bytes from 0x80 to 0xbf make every signed integer negative, and no float a NaN, which the x87
/// would alter. The harness's junk is outside that range.
Datum invent(const Type& type, Bytes& given, std::minstd_rand& random) {
    given.resize(align_up(static_cast<std::uint32_t>(given.size()), std::max(type.align, 16U)));
    Datum datum{&type, static_cast<std::uint32_t>(SHARED_GIVEN + given.size()), Bytes(type.size), Bytes(type.size)};
    for (std::uint8_t& byte : datum.bytes) byte = static_cast<std::uint8_t>(0x80 | (random() >> 8 & 0x3f));
    mark(type, 0, datum);
    given.insert(given.end(), datum.bytes.begin(), datum.bytes.end());
    return datum;
}

void invent_values(Subject& subject) {
    std::minstd_rand random(static_cast<unsigned>(subject.number) + 1);
    const Signature& signature = subject.call.function.signature;
    for (const Type* type : signature.params) subject.params.push_back(invent(*type, subject.given, random));
    const bool returns_this = subject.call.is_lowered() && subject.call.plan.result.type != signature.result;
    subject.result = returns_this ? subject.params.front() : invent(*signature.result, subject.given, random);
}

std::string spell_extras(const Case& what, Declarations& declarations) {
    std::vector<std::string> types;
    for (const ShapePtr& type : std::span(what.params).subspan(what.named())) types.push_back(declarations.spell(type));
    return fmt::format("{}", fmt::join(types, ", "));
}

/// Declares each case, and beside it functions that only carry types through the front end.
std::string declare_all(std::span<const Case> cases, Declarations& declarations) {
    std::string text;
    for (std::size_t number = 0; number < cases.size(); ++number) {
        text += declarations.declare(cases[number], fmt::format("callee{}_", number));
        if (cases[number].named() < cases[number].params.size()) {
            text += fmt::format("void extras{}_({});\n", number, spell_extras(cases[number], declarations));
        }
    }
    for (std::size_t index = 0; index < declarations.records().size(); ++index) {
        text += fmt::format("void record{0}_(T{0});\n", index);
    }
    return text;
}

struct Imported {
    std::map<std::string, Declaration> functions;
    std::map<std::size_t, std::vector<const Type*>> variadic_params;
};

}  // namespace

bool Datum::matches(ByteSpan found, std::uint32_t start) const {
    for (std::size_t index = 0; index < found.size(); ++index) {
        if (((found[index] ^ bytes[start + index]) & mask[start + index]) != 0) return false;
    }
    return true;
}

bool Datum::matches_kept(ByteSpan kept) const {
    return is_narrow() ? std::ranges::equal(kept, widened(bytes, type->kind == Kind::signed_integer)) : matches(kept);
}

Bytes widened(ByteSpan bytes, bool is_signed) {
    Bytes wide(8, is_signed && bytes.back() >= 0x80 ? 0xff : 0);
    std::ranges::copy(bytes, wide.begin());
    return wide;
}

Batch prepare(const Row& row, BuildOptions options, std::span<const Case> cases) {
    Batch batch{.row = &row, .options = options, .declarations = Declarations(row.keyword)};
    const std::string functions = declare_all(cases, batch.declarations);
    batch.text = std::string(options.language == Language::cxx ? class_support : "") +
                 batch.declarations.definitions() + functions;

    const auto imported = std::make_shared<Imported>();
    batch.storage = imported;
    const Source source{.text = batch.text, .language = options.language, .default_convention = row.default_convention};
    for (Declaration& function : import_source(source, {}, row.target)) {
        const std::string name = function.name.substr(0, function.name.find(':'));
        if (!function.error.empty()) throw std::runtime_error(function.declaration + ": " + function.error);
        imported->functions.emplace(name, std::move(function));
    }
    const auto find = [&](std::string_view prefix, std::size_t number) -> const Declaration& {
        return imported->functions.at(fmt::format("{}{}_", prefix, number));
    };
    for (std::size_t index = 0; index < batch.declarations.records().size(); ++index) {
        batch.record_types.push_back(find("record", index).signature.params.front());
    }

    for (std::size_t number = 0; number < cases.size(); ++number) {
        Declaration function = find("callee", number);
        if (cases[number].named() < cases[number].params.size()) {
            std::vector<const Type*>& params = imported->variadic_params[number];
            const auto extras = find("extras", number).signature.params;
            params.assign(function.signature.params.begin(), function.signature.params.end());
            params.insert(params.end(), extras.begin(), extras.end());
            function.signature.params = params;
            function.params.resize(params.size());
        }
        Subject subject{.number = number, .source = cases[number], .call = plan_call(std::move(function))};
        invent_values(subject);
        const char* excuse = row.excuse ? row.excuse(subject.call) : nullptr;
        if (excuse != nullptr) {
            ++batch.excused[excuse];
        } else if (subject.given.size() <= given_room / 2) {
            batch.subjects.push_back(std::move(subject));
        }
    }
    return batch;
}

std::string describe(const Row& row, const Case& what) {
    Declarations declarations(row.keyword);
    std::string function = declarations.declare(what, "f");
    if (what.named_count) function += fmt::format("// --varargs '{}'\n", spell_extras(what, declarations));
    return declarations.definitions() + function;
}

}  // namespace convoke::harness

// sources: src/commands/call/arguments.cpp src/commands/call/scalars.cpp src/commands/call/memory.cpp
// src/commands/call/strings.cpp src/common/suggest.cpp src/common/input_error.cpp
#include <array>

#include "commands/call/arguments.hpp"
#include "commands/call/scalars.hpp"
#include "common/input_error.hpp"

namespace {

using namespace convoke;

struct Sample : TypeOrigin, Type {
    Sample(const char* name, const Type& shape, const Type* target = nullptr)
        : TypeOrigin{.spelling = name, .enumerators = {{"A", -1}}, .pointee = target}, Type(shape) {
        origin = this;
    }
};

const Sample character("char", scalar_type(Kind::signed_integer, 1, 1));
const Sample integer("int", scalar_type(Kind::signed_integer, 4, 4));
const Sample huge("unsigned __int128", scalar_type(Kind::unsigned_integer, 16, 16));
const Sample half("_Float16", scalar_type(Kind::floating, 2, 2, FloatFormat::binary16));
const Sample extended("long double", scalar_type(Kind::floating, 16, 16, FloatFormat::x87));
const Sample pair("_Complex _Float16", {.kind = Kind::complex, .size = 4, .count = 2, .element = &half});
const Sample tag("char[3]", {.kind = Kind::array, .size = 3, .count = 3, .element = &character});
extern const Sample node;
const Sample next("struct Node *", scalar_type(Kind::pointer, 8, 8), &node);
const Sample text("char *", scalar_type(Kind::pointer, 8, 8), &character);
const Sample numbers("int *", scalar_type(Kind::pointer, 8, 8), &integer);
const Sample anything("void *", scalar_type(Kind::pointer, 8, 8));
const auto members = std::to_array<Field>({
    {.type = &next, .name = "next"},
    {.type = &pair, .bit_offset = 64, .name = "z"},
    {.type = &tag, .bit_offset = 96, .name = "tag"},
    {.type = &integer, .bit_offset = 123, .bit_width = 5, .is_bit_field = true, .name = "bits"},
});
const Sample node("struct Node", {.kind = Kind::struct_type, .size = 16, .align = 8, .fields = members});

const auto samples = std::to_array<const Type*>(
    {&character, &integer, &huge, &half, &extended, &pair, &next, &text, &numbers, &anything, &node});

}  // namespace

/// The first byte picks a type, and the rest is the argument.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size == 0) return 0;
    const std::string_view word(reinterpret_cast<const char*>(data) + 1, size - 1);
    calling::CallMemory memory;
    const calling::NameResolver names{
        [](const std::string& name) { return name == "K" ? std::optional<std::int64_t>(7) : std::nullopt; },
        [](const std::string&) -> void* { return nullptr; }};
    try {
        calling::parse_argument(word, {.type = data[0] < 128 ? "" : "wchar_t *"}, *samples[data[0] % samples.size()],
                                memory, names);
        calling::literal_type(word);
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}

#include "commands/call/strings.hpp"

#include <llvm/ADT/STLExtras.h>

#include <cstring>

#include "common/input_error.hpp"

namespace convoke::calling {
namespace {

using headers::is_string;

bool is_view(const Type& type) {
    return type.origin->spelling == "std::basic_string_view<char>" && is_library_class(type);
}

bool holds_string(const Type& type) {
    if (type.kind == Kind::array) return holds_string(*type.element);
    return is_string(type) ||
           (type.kind == Kind::struct_type &&
            std::ranges::any_of(type.fields, [](const Field& field) { return holds_string(*field.type); }));
}

/// Neither class follows its pointer to say where its text is.
template <typename Text>
std::string_view view_of(Place place) {
    alignas(Text) std::byte aligned[sizeof(Text)];
    std::memcpy(aligned, place.bytes, sizeof aligned);
    const Text& text = *std::launder(reinterpret_cast<const Text*>(aligned));
    return {text.data(), text.size()};
}

}  // namespace

bool is_cxx_text(const Type& type) { return is_string(type) || is_view(type); }

bool is_library_class(const Type& type) {
    return std::ranges::any_of(type.fields,
                               [](const Field& field) {
                                   return field.is_base ? is_library_class(*field.type)
                                                        : field.name != nullptr &&
                                                              std::string_view(field.name).starts_with("_M_");
                               }) &&
           type.origin->spelling.starts_with("std::");
}

void require_empty_value(const Type& type) {
    // The others point into themselves or count buckets, even when they are empty.
    constexpr std::array empty_when_zeroed = {"any",
                                              "array",
                                              "atomic",
                                              "basic_string_view",
                                              "bitset",
                                              "complex",
                                              "forward_list",
                                              "function",
                                              "initializer_list",
                                              "mutex",
                                              "optional",
                                              "shared_ptr",
                                              "span",
                                              "tuple",
                                              "unique_ptr",
                                              "vector",
                                              "weak_ptr"};
    const std::string& spelling = type.origin->spelling;
    if (is_string(type) || !is_library_class(type)) return;
    if (llvm::is_contained(empty_when_zeroed, llvm::StringRef(spelling).split('<').first.rsplit("::").second)) return;
    throw InputError("an empty " + spelling +
                     " takes its constructor, which only a compiler can run. Call the function from C++.");
}

void construct_strings(Place place, const Type& type, std::size_t count) {
    if (!holds_string(type)) return;
    for (std::size_t index = 0; index < count; ++index) {
        const Place element = place.element(type, index);
        if (is_string(type)) {
            ::new (element.bytes) std::string;
        } else if (type.kind == Kind::array) {
            construct_strings(element, *type.element, type.count);
        } else {
            for (const Field& field : type.fields) construct_strings(element.of(field), *field.type, 1);
        }
    }
}

void store_cxx_text(Place place, const Type& type, const std::string& text, CallMemory& memory) {
    if (is_string(type)) {
        ::new (place.bytes) std::string(text);
        return;
    }
    auto* copy = reinterpret_cast<char*>(memory.allocate_buffer(text.size(), 1).data());
    ::new (place.bytes) std::string_view(copy, text.copy(copy, text.size()));
}

std::optional<std::string> load_cxx_text(Place place, const Type& type) {
    const std::string_view view = is_string(type) ? view_of<std::string>(place) : view_of<std::string_view>(place);
    std::string text = read_safely(view.data(), view.size());
    if (text.size() < view.size()) return std::nullopt;
    return text;
}

}  // namespace convoke::calling

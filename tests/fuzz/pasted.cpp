// sources: src/import/pasted/tokens.cpp src/import/pasted/notation.cpp src/import/pasted/missing_classes.cpp
// src/import/pasted/supplies.cpp src/import/pasted/vocabulary.cpp src/import/pasted/custom_notation.cpp
// src/import/pasted/custom_places.cpp src/lower/register_names.cpp src/common/input_error.cpp
#include <array>
#include <cstdlib>

#include "import/pasted/custom_notation.hpp"
#include "import/pasted/rewrite.hpp"
#include "import/pasted/supplies.hpp"

namespace {

using namespace convoke;

/// Bytes from 0xF0 on stand for whole words, so that a short run gets deep into the notation.
std::string with_words(std::string_view bytes) {
    constexpr auto words = std::to_array<std::string_view>(
        {" __usercall ", " __userpurge ", " __spoils<", "@<", "f@<eax>(", "int a@<esi>,", "edx:eax>", "0:x0, 8:w1.1>",
         "<ecx>", " this", " K::K", " K::~K", "(__usercall *)", "st(0)", "...)", ");"});
    std::string text;
    for (const char byte : bytes) {
        const unsigned index = static_cast<unsigned char>(byte) - 0xF0U;
        text += index < words.size() ? words[index] : std::string_view(&byte, 1);
    }
    return text;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const Target& target = targets[size % targets.size()];
    pasted::Rewritten rewritten =
        pasted::remove_notation(pasted::plain_characters(with_words({reinterpret_cast<const char*>(data), size})));
    pasted::add_missing_classes(rewritten);
    const std::string before = rewritten.text;
    for (const auto& [offset, notation] : pasted::take_custom_notation(rewritten.text, target.architecture)) {
        if (before.at(offset) != '(' || rewritten.text.size() != before.size()) std::abort();
        pasted::OwnedPlaces places;
        pasted::read_places(notation, target, places);
    }
    pasted::Supplies(rewritten.text, true, pasted::Reach::opaque, target).learn({rewritten.text});
    return 0;
}

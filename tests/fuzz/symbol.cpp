// sources: src/symbols/pasted.cpp src/lower/undecorate.cpp src/lower/conventions.cpp
#include <cstdlib>

#include "common/input_error.hpp"
#include "lower/undecorate.hpp"
#include "symbols/pasted.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace convoke;
    const std::string_view typed(reinterpret_cast<const char*>(data), size);
    try {
        const SymbolText symbol = read_symbol_text(typed);
        if (symbol.core.empty() || typed.find(symbol.core) == std::string_view::npos) std::abort();
        for (const Target& target : targets) {
            const auto plain = undecorate(symbol.core, target);
            if (plain && (plain->name.empty() || symbol.core.find(plain->name) == std::string::npos)) std::abort();
        }
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}

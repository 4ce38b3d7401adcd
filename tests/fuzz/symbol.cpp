// sources: src/symbols/pasted.cpp src/symbols/undecorate.cpp src/lower/conventions.cpp
#include <cstdlib>

#include "common/input_error.hpp"
#include "symbols/name.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace convoke;
    const std::string_view typed(reinterpret_cast<const char*>(data), size);
    try {
        const SymbolName symbol = unwrap_symbol(typed);
        if (symbol.name.empty() || typed.find(symbol.name) == std::string_view::npos) std::abort();
        for (const Target& target : targets) {
            const auto plain = undecorate(symbol.name, target);
            if (plain && (plain->name.empty() || symbol.name.find(plain->name) == std::string::npos)) std::abort();
        }
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}

// sources: src/commands/why/link_log.cpp src/commands/why/link_lines.cpp src/commands/why/link_message.cpp
// src/commands/why/link_microsoft.cpp src/symbols/name.cpp src/symbols/itanium.cpp src/symbols/microsoft.cpp
// src/symbols/undecorate.cpp src/lower/conventions.cpp
#include "commands/why/link_log.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace convoke;
    std::size_t last_line = 0;
    for (const LinkMessage& message : read_link_log({reinterpret_cast<const char*>(data), size})) {
        const bool is_about_file = message.kind >= LinkMessage::Kind::wrong_architecture;
        if (message.symbol.empty() != is_about_file || message.line <= last_line) std::abort();
        last_line = message.line;
    }
    return 0;
}

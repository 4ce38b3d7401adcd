// sources: src/commands/printf/format_string.cpp src/commands/printf/format_text.cpp
#include <cstdlib>

#include "commands/printf/format_string.hpp"
#include "common/input_error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace convoke;
    if (size == 0) return 0;
    const auto bit = [&](int number) { return (data[0] >> number & 1) != 0; };
    const Dialect dialect{static_cast<CLibrary>((data[0] & 7) % 5), bit(3), bit(4), bit(5), bit(6), bit(7)};
    try {
        const FormatText format = read_format_text({reinterpret_cast<const char*>(data) + 1, size - 1}, dialect);
        for (const Conversion& conversion : parse_format(format.text, dialect)) {
            const bool is_inside =
                format.text.compare(conversion.position, conversion.text.size(), conversion.text) == 0 &&
                conversion.head_length <= conversion.text.size();
            const bool is_typed = conversion.slot && !conversion.type.empty();
            if (!is_inside || !conversion.text.starts_with('%') || (conversion.fault.empty() && !is_typed))
                std::abort();
        }
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}

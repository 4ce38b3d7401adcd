// sources: src/binary/code/analysis.cpp src/binary/code/arm_syntax.cpp src/binary/code/decoder.cpp
// src/binary/code/executor.cpp src/binary/code/jump_table.cpp src/binary/code/lift_arm.cpp
// src/binary/code/lift_x86.cpp src/binary/code/listing.cpp src/binary/code/machine.cpp
// src/binary/code/runtime_names.cpp src/binary/code/state.cpp src/binary/code/tally.cpp src/binary/code/walk.cpp
// src/binary/code/x86_meaning.cpp src/binary/image.cpp src/binary/formats/coff.cpp src/binary/formats/dwarf.cpp
// src/binary/formats/dwarf_types.cpp src/binary/formats/elf.cpp src/binary/formats/file.cpp
// src/binary/formats/mach_o.cpp src/binary/formats/object.cpp src/binary/binary.cpp src/declaration/declaration.cpp
// src/declaration/prototype.cpp src/symbols/name.cpp src/symbols/itanium.cpp src/symbols/microsoft.cpp
// src/symbols/pasted.cpp src/symbols/undecorate.cpp src/lower/conventions.cpp
// src/common/write_file.cpp src/common/input_error.cpp
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "binary/binary.hpp"

/// Where LLVM would end the process, the reader throws through it, and LLVM's message is not freed.
extern "C" int __lsan_is_turned_off() { return 1; }

/// It starts from files of each format, which the build makes.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace convoke;
    constexpr std::size_t most_functions = 8;
    // A thin archive names other files.
    if (std::string_view(reinterpret_cast<const char*>(data), size).starts_with("!<thin>")) return 0;
    static const int file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) std::abort();
    try {
        for (const Binary& binary : Binary::open("/proc/self/fd/" + std::to_string(file))) {
            std::size_t functions = 0;
            for (const Symbol& symbol : binary.symbols()) {
                if (!symbol.is_function || symbol.visibility == Visibility::undefined) continue;
                static_cast<void>(binary.evidence(symbol));
                if (++functions == most_functions) break;
            }
        }
    } catch (const BinaryError&) {
        return 0;
    }
    return 0;
}

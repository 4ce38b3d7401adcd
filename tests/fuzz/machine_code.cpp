// sources: src/binary/code/analysis.cpp src/binary/code/arm_syntax.cpp src/binary/code/decoder.cpp
// src/binary/code/executor.cpp src/binary/code/jump_table.cpp src/binary/code/lift_arm.cpp
// src/binary/code/lift_x86.cpp src/binary/code/listing.cpp src/binary/code/machine.cpp
// src/binary/code/runtime_names.cpp src/binary/code/state.cpp src/binary/code/tally.cpp src/binary/code/walk.cpp
// src/binary/code/x86_meaning.cpp src/binary/image.cpp
// src/symbols/undecorate.cpp src/lower/conventions.cpp
#include "binary/code/analysis.hpp"
#include "binary/code/listing.hpp"

/// The first byte picks the target and the instruction set, and the second where another function starts.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace convoke;
    using namespace convoke::binary;
    constexpr std::uint64_t start = 0x10000;
    if (size < 3) return 0;
    const Target& target = targets.at((data[0] >> 2) % targets.size());
    const std::optional<Machine> machine = machine_of(target);
    if (!machine) return 0;
    Image image{.target = target, .sections = {{start, {data + 2, size - 2}, true}}};
    const std::uint64_t second = start + data[1];
    image.functions = {{start, (data[0] & 2) != 0 ? second : 0}, {second}};
    image.finish();
    Analysis analysis(std::move(image), *machine, [](const Import&, unsigned) { return nullptr; });
    const std::uint64_t entry = start | (target.architecture == Architecture::arm32 ? data[0] & 1U : 0U);
    for (const Read& read : analysis.summary_at(entry, 0)->evidence.reads)
        print_instruction(analysis.image(), read.address);
    return 0;
}

#include "harness/rows/family.hpp"

namespace convoke::harness {
namespace {

Machine machine() {
    // From t0 on, without the frame pointer.
    constexpr RegisterSet clobbered{0xfffffee0, ~0U};
    return {.vector_stride = 8,
            .boxes_floats = true,
            .clobber = clobber_statement(clobbered, {"li x{0}, 0", "x{0}"}, {"fmv.d.x f{0}, zero", "f{0}"}),
            .clobbered = clobbered};
}

Features features(const Target& target) {
    Features features;
    features.floats = scalars({"long double"});
    // GCC has it from version 13.
    if (target.compiler != Compiler::gcc) features.floats.push_back(scalar("_Float16"));
    features.others = scalars({"__int128", "unsigned __int128", "_Complex float", "_Complex double",
                               "_Complex long double", "_Complex short", "_Complex int"});
    features.vectors = {vector_of("short", 4), vector_of("float", 8), vector_of("float", 16), vector_of("int", 32)};
    return features;
}

/// Clang takes a bit-field to be as wide as its type, and so looks for the float behind that.
const char* excuse(const Call& call) {
    const auto is_misread = [](const Value& value) {
        const auto has_long_bit_field = [](const Type& type) {
            return std::ranges::any_of(
                type.fields, [](const Field& field) { return field.bit_width != 0 && field.type->size >= 8; });
        };
        return value.piece_count == 2 && value.pieces()[0].reg.bank == Bank::integer &&
               value.pieces()[1].reg.bank == Bank::vector && value.pieces()[1].offset < 8 &&
               contains(*value.type, has_long_bit_field);
    };
    if (call.function.target.compiler == Compiler::gcc || !call.is_lowered()) return nullptr;
    const bool is_faulty = is_misread(call.plan.result) || std::ranges::any_of(call.plan.params, is_misread);
    return is_faulty ? "Clang loses a float that shares a long bit-field's unit" : nullptr;
}

std::vector<Row> rows() {
    std::vector<Row> rows;
    for (const Target& target : targets_of(Architecture::riscv64)) {
        const std::string compiler = target.compiler == Compiler::gcc
                                         ? "riscv64-linux-gnu-gcc -Wno-psabi"
                                         : "clang-19 --target=riscv64-linux-gnu -march=rv64gc";
        rows.push_back({.name = row_name(target, "lp64d"),
                        .target = target,
                        .machine = machine(),
                        .features = features(target),
                        .compile = compiler + " $FLAGS -fno-pic -mno-relax -c $SOURCE -o cases.o",
                        // Relaxed code would address data through gp, which nothing sets.
                        .link = link_command("riscv64-linux-gnu-gcc -Wl,--no-relax", "riscv64.S"),
                        .run = "qemu-riscv64 program <script >log",
                        .excuse = excuse});
    }
    return rows;
}

const RowTable table(rows);

}  // namespace
}  // namespace convoke::harness

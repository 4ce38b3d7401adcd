#include "harness/rows/family.hpp"

namespace convoke::harness {
namespace {

Machine machine(const Target& target) {
    // x29 is the frame pointer, and x18 is the platform's own except on Linux.
    const RegisterSet clobbered{target.system == System::gnu_linux ? 0x1fffffffU : 0x1ffbffffU, ~0U};
    return {.vector_stride = 16,
            .clobber = clobber_statement(clobbered, {"mov x{0}, #0", "x{0}"}, {"fmov d{0}, xzr", "v{0}"}),
            .clobbered = clobbered};
}

Features features(const Target& target) {
    Features features;
    // G++ has `_Float16` from version 13.
    features.floats = {scalar("long double"),
                       target.compiler == Compiler::gcc ? promoted_float("__fp16") : scalar("_Float16")};
    features.others = scalars({"__int128", "unsigned __int128", "_Complex float", "_Complex double",
                               "_Complex long double", "_Complex short", "_Complex int"});
    features.vectors = {vector_of("short", 4),  vector_of("int", 8),    vector_of("long long", 8),
                        vector_of("float", 8),  vector_of("float", 16), vector_of("double", 16),
                        vector_of("short", 16), vector_of("float", 32)};
    return features;
}

/// Code for Apple and Windows runs as ELF, and is built a second time for its symbols.
std::string compile_commands(const Target& target) {
    if (target.compiler == Compiler::gcc) return "aarch64-linux-gnu-gcc $FLAGS -Wno-psabi -c $SOURCE -o cases.o";
    // GlobalISel, which Clang uses at -O0, places a few values unlike optimised code, and crashes on Apple's as ELF.
    const std::string clang = fmt::format("clang-19 $FLAGS -fno-global-isel -c $SOURCE --target={}", target.name);
    switch (target.system) {
    case System::apple: return fmt::format("{0}-elf -mcpu=generic -o cases.o\n{0} -emit-llvm -o symbols.o", clang);
    case System::windows: return compile_through_bitcode(target, "");
    default: return clang + " -o cases.o";
    }
}

/// Clang's caller does not split a struct between x7 and the stack. Its `va_arg` gives an empty struct
/// a slot, aligns nothing to 16 bytes, and takes a long vector's address for the vector. Either side's
/// fault alone leaves the other to judge by.
bool has_faults_on_both_sides(const Call& call) {
    const auto unnamed = call.plan.params.subspan(call.function.signature.named_count);
    const auto is_misread = [](const Value& value) {
        if (value.is_indirect()) return value.type->kind == Kind::vector;
        return value.mode == Mode::ignored || value.type->align == 16;
    };
    return std::ranges::count(unnamed, Rule::windows_arm64_split, &Value::rule) > 0 &&
           std::ranges::any_of(unnamed, is_misread);
}

const char* excuse(const Call& call) {
    if (is_refused_for(call, Rule::vector_without_abi)) return "Clang widens the elements of a 4-byte vector result";
    if (is_refused_for(call, Rule::apple_variadic_half)) return "Clang passes a variadic half float in two ways";
    const Signature& signature = call.function.signature;
    if (signature.is_variadic && call.function.target.system == System::windows) {
        if (contains(call, [](const Type& type) { return type.is_record() && type.align > 16; })) {
            return "Clang's variadic callee may lose x29 when it realigns its stack";
        }
        const auto is_half = [](const Type* type) { return type->format == FloatFormat::binary16; };
        if (std::ranges::any_of(signature.params, is_half)) return "Clang crashes on a half float in a variadic call";
        const auto is_vector = [](const Type* type) {
            return type->kind == Kind::vector && type->size >= 8 && type->size <= 16;
        };
        if (std::ranges::any_of(signature.params.subspan(signature.named_count), is_vector)) {
            return "Clang's caller puts a variadic vector where its callee does not look";
        }
        if (has_faults_on_both_sides(call))
            return "Clang's caller misplaces one variadic argument, and its callee another";
    }
    return excuse_stand_in(call);
}

std::vector<Row> rows() {
    std::vector<Row> rows;
    for (const Target& target : targets_of(Architecture::arm64)) {
        rows.push_back({.name = row_name(target, "aapcs64"),
                        .target = target,
                        .machine = machine(target),
                        .features = features(target),
                        .compile = compile_commands(target),
                        .link = link_command("aarch64-linux-gnu-gcc", "arm64.S"),
                        .run = "qemu-aarch64 program <script >log",
                        .excuse = excuse});
    }
    return rows;
}

const RowTable table(rows);

}  // namespace
}  // namespace convoke::harness

#include "harness/pascal_source.hpp"
#include "harness/rows/family.hpp"
#include "support/process.hpp"

namespace convoke::harness {
namespace {

using enum Convention;

Machine machine(const Target& target) {
    // The frame pointer is the compiler's own.
    const std::string integers =
        R"(__asm__ volatile("xor %%eax, %%eax; xor %%ecx, %%ecx; xor %%edx, %%edx; xor %%ebx, %%ebx; )"
        R"(xor %%esi, %%esi; xor %%edi, %%edi" ::: "eax", "ecx", "edx", "ebx", "esi", "edi", "cc");)";
    return {.vector_stride = 64,
            .clobber = integers + clobber_statement({.vector = 0xff}, {}, {"xorps %%xmm{0}, %%xmm{0}", "xmm{0}"}),
            // GCC saves ecx where it realigns the stack, so that it may survive without being preserved.
            .clobbered = {target.compiler == Compiler::gcc ? 0xcdU : 0xcfU, 0xff}};
}

Features features(const Target& target) {
    Features features;
    features.floats = {scalar("long double"),
                       target.compiler == Compiler::gcc ? promoted_float("_Float16") : scalar("_Float16")};
    if (target.cxx_abi != CxxAbi::microsoft) features.floats.push_back(scalar("__float128"));
    features.others =
        scalars({"_Complex float", "_Complex double", "_Complex long double", "_Complex short", "_Complex int"});
    if (target.compiler != Compiler::gcc) features.others.push_back(scalar("_Complex _Float16"));
    features.vectors = {vector_of("short", 4),  vector_of("int", 8),    vector_of("long long", 8),
                        vector_of("float", 8),  vector_of("float", 16), vector_of("double", 16),
                        vector_of("short", 16), vector_of("float", 32), vector_of("int", 32)};
    return features;
}

std::string compile_commands(const Target& target) {
    // In a tail call, Clang's thiscall gives ecx the address of a struct in the frame that it has just left.
    constexpr std::string_view options = "-mavx -mfpmath=sse -fno-pic -fno-optimize-sibling-calls";
    const bool is_gcc = target.compiler == Compiler::gcc;
    std::string_view compiler = is_gcc ? "i686-linux-gnu-gcc" : "clang-19 --target=i686-linux-gnu";
    if (target.system == System::windows) {
        if (!is_gcc) return compile_through_bitcode(target, options);
        // GNU ld links MinGW's objects into a Linux program too.
        compiler = "i686-w64-mingw32-gcc -mno-stack-arg-probe";
    }
    return fmt::format("{} $FLAGS {} -c $SOURCE -o cases.o", compiler, options);
}

const char* excuse_microsoft(const Call& call) {
    if (call.function.target.cxx_abi != CxxAbi::microsoft) return nullptr;
    const Signature& signature = call.function.signature;
    const std::span<const Value> params = call.plan.params;
    const bool has_regparm = signature.regparm != 0 || name_of(signature.convention).starts_with("regparm");
    const auto is_vector = [](const Value& value) { return value.type->kind == Kind::vector && !value.is_indirect(); };
    if (signature.is_variadic && std::ranges::any_of(params.first(signature.named_count), is_vector)) {
        return "Clang's variadic callee loads a named vector as if its slot were aligned";
    }
    if (std::ranges::count(params, Mode::in_place, &Value::mode) == 0) return nullptr;
    if (call.plan.result.is_indirect() && call.plan.result.type->traits.member_pointer &&
        !call.plan.result.pieces()[0].reg) {
        return "Clang's callee drops a large pointer to a method that it returns beside an object built in place";
    }
    const auto is_record_in_register = [](const Value& value) {
        return value.type->is_record() && !value.type->traits.member_pointer && value.piece_storage[0].reg;
    };
    if (std::ranges::any_of(params, is_record_in_register)) {
        return "Clang's caller builds a struct through a wild pointer beside an object built in place";
    }
    const auto is_stacked_vector = [&](const Value& value) { return is_vector(value) && !value.pieces().back().reg; };
    const auto is_pushed = [](const Value& value) {
        return value.mode != Mode::in_place && value.piece_count > 0 && !value.pieces()[0].reg;
    };
    const auto displaces_words = [&](const Value& value) {
        return is_vector(value) && value.pieces()[0].reg == Register{Bank::integer, x86::cx, 4} &&
               std::ranges::any_of(params, is_pushed);
    };
    const bool returns_four_halves =
        call.plan.result.rule == Rule::x86_large_result && call.plan.result.type->size == 8;
    const bool fills_ecx = params[0].piece_count == 1 && params[0].pieces()[0].reg.bank == Bank::integer;
    // Clang expects a register for something that gets none, or the other way round.
    const bool is_confused = (has_regparm && call.plan.keyword_ignored) || returns_four_halves ||
                             std::ranges::any_of(params, is_stacked_vector) ||
                             std::ranges::any_of(params, displaces_words) ||
                             (call.plan.convention == x86_thiscall && !fills_ecx);
    return is_confused ? "Clang makes invalid code around an object built in place" : nullptr;
}

const char* excuse(const Call& call) {
    if (is_refused_for(call, Rule::x86_vectorcall_wide_float)) return "Clang crashes on a float over 8 bytes";
    if (is_refused_for(call, Rule::x86_clang_overbooks_vectors)) return "Clang runs out of vector registers";
    if (is_refused_for(call, Rule::x86_clang_misaligns_slots))
        return "Clang misaligns the slots beside an object built in place";
    if (!call.is_lowered()) return nullptr;
    const auto is_scoped = [](const Parameter& parameter) { return parameter.type == "Scoped"; };
    if (call.function.target.compiler == Compiler::gcc && std::ranges::any_of(call.function.params, is_scoped)) {
        return "GCC widens every small integer but a scoped enum";
    }
    if (const char* reason = excuse_microsoft(call)) return reason;
    const auto is_in_mmx = [](const Value& value) { return value.piece_storage[0].reg.bank == Bank::mmx; };
    if ((is_in_mmx(call.plan.result) || std::ranges::any_of(call.plan.params, is_in_mmx)) &&
        (call.plan.result.piece_storage[0].reg.bank == Bank::x87 ||
         contains(call, [](const Type& type) { return type.format == FloatFormat::x87; }))) {
        return "GCC uses the x87 while its registers hold MMX values";
    }
    return excuse_stand_in(call);
}

Row plain_row(const Target& target, std::string_view convention) {
    return {.name = row_name(target, convention),
            .target = target,
            .machine = machine(target),
            .features = features(target),
            .compile = compile_commands(target),
            .link = link_command("i686-linux-gnu-gcc", "x86_32.S"),
            .excuse = excuse};
}

Row attribute_row(const Target& target, std::string_view name, std::string_view attribute) {
    Row row = plain_row(target, name);
    row.keyword = fmt::format("__attribute__(({}))", attribute);
    // Clang refuses these two for a variadic function.
    row.features.variadics = name != "vectorcall" && (name != "thiscall" || target.compiler == Compiler::gcc);
    row.features.structors = false;
    if (target.cxx_abi == CxxAbi::microsoft && attribute.find("regparm") != attribute.npos) {
        // Convoke refuses a long double here.
        row.features.floats = scalars({"_Float16"});
    }
    return row;
}

Row pascal_row(const Target& target, Convention convention) {
    Row row = plain_row(target, name_of(convention));
    row.keyword = fmt::format("__{}", name_of(convention));
    row.features = {.floats = scalars({"long double"}), .variadics = false, .cxx = false};
    row.machine.clobbered.vector = 0;
    row.write_source = write_pascal_source;
    row.compile = fmt::format("'{}/build/toolchains/ppc386' -n -Us -T{} $SOURCE\nmv system.o cases.o",
                              testing::source_folder().string(), target.system == System::windows ? "win32" : "linux");
    row.excuse = nullptr;
    return row;
}

std::vector<Row> rows() {
    std::vector<Row> rows;
    for (const Target& target : targets_of(Architecture::x86_32)) {
        for (const Convention convention : conventions_of(target)) {
            const std::string_view name = name_of(convention);
            if (convention == x86_cdecl) {
                // Without a keyword, so that methods have their own default.
                rows.push_back(plain_row(target, name));
            } else if (convention == x86_pascal || convention == x86_register) {
                // The C compiler plays no part in these.
                if (target == *find_target(target.name)) rows.push_back(pascal_row(target, convention));
            } else if (name.starts_with("regparm")) {
                rows.push_back(attribute_row(target, name, fmt::format("regparm({})", name.back())));
            } else if (convention != clrcall) {
                rows.push_back(attribute_row(target, name, name));
            }
        }
        rows.push_back(attribute_row(target, "stdcall-regparm2", "stdcall, regparm(2)"));
    }
    return rows;
}

const RowTable table(rows);

}  // namespace
}  // namespace convoke::harness

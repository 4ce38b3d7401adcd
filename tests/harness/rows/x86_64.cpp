#include "harness/rows/x86_64.hpp"

#include "harness/rows/family.hpp"

namespace convoke::harness {
namespace {

bool has_avx512() { return __builtin_cpu_supports("avx512f") != 0; }

Machine machine() {
    std::string code;
    std::string names;
    // The frame pointer is the compiler's own.
    for (const char* name :
         {"rax", "rcx", "rdx", "rbx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"}) {
        code += fmt::format("movq $0, %%{};", name);
        names += fmt::format("\"{}\", ", name);
    }
    for (int number = 0; number < 16; ++number) {
        code += fmt::format("xorps %%xmm{0}, %%xmm{0};", number);
        names += fmt::format("\"xmm{}\", ", number);
    }
    return {.vector_stride = 64,
            .clobber = fmt::format(R"(__asm__ volatile("{}" ::: {}"cc"))", code, names),
            .clobbered = {0xffcf, 0xffff}};
}

Features features(const Target& target) {
    Features features{.max_align = 64};
    features.floats = scalars({"long double", "_Float16"});
    if (target.system != System::apple && target.cxx_abi != CxxAbi::microsoft) {
        features.floats.push_back(scalar("__float128"));
    }
    features.others = scalars({"__int128", "unsigned __int128", "_Complex float", "_Complex double",
                               "_Complex long double", "_Complex short", "_Complex int"});
    // GCC 12 has no such type in C++.
    if (target.compiler != Compiler::gcc) features.others.push_back(scalar("_Complex _Float16"));
    features.vectors = {vector_of("char", 2),   vector_of("short", 4),     vector_of("float", 4),
                        vector_of("int", 8),    vector_of("long long", 8), vector_of("float", 8),
                        vector_of("double", 8), vector_of("float", 16),    vector_of("double", 16),
                        vector_of("short", 16), vector_of("float", 32),    vector_of("int", 32)};
    if (has_avx512()) features.vectors.push_back(vector_of("double", 64));
    return features;
}

std::string compile_commands(const Target& target) {
    const std::string options =
        fmt::format("$FLAGS -m{} -mno-stack-arg-probe -c $SOURCE", has_avx512() ? "avx512f" : "avx");
    if (target.compiler == Compiler::gcc) {
        return fmt::format("{}-gcc {} -o cases.o",
                           target.system == System::windows ? "x86_64-w64-mingw32" : target.name, options);
    }
    if (target.system != System::apple) return fmt::format("clang-19 --target={} {} -o cases.o", target.name, options);
    // No linker takes Mach-O into a Linux program, so the back end writes the same code again as ELF.
    return fmt::format(
        "clang-19 --target={0} {1} -emit-llvm -o cases.bc\n"
        "llc-19 -O0 -filetype=obj cases.bc -o symbols.o\n"
        "llc-19 -O0 -filetype=obj -mtriple={0}-elf cases.bc -o cases.o",
        target.name, options);
}

std::vector<Row> rows() {
    std::vector<Row> rows;
    for (const Target& target : targets_of(Architecture::x86_64)) {
        for (const Convention convention : conventions_of(target)) {
            if (!judge_of(target, convention).empty()) rows.push_back(x86_64_row(target, convention));
        }
    }
    return rows;
}

const RowTable table(rows);

}  // namespace

std::string x86_64_probe() { return fmt::format("x86_64.S -DVECTOR={}", has_avx512() ? "zmm" : "ymm"); }

Row x86_64_row(const Target& target, Convention convention) {
    const bool is_default = convention == conventions_of(target).front();
    Row row{.name = row_name(target, name_of(convention)),
            .target = target,
            .machine = machine(),
            .features = features(target),
            .compile = compile_commands(target),
            // GNU ld links Windows objects into a Linux program too.
            .link = link_command("gcc", x86_64_probe()),
            .count = is_default ? 2000U : 500U,
            .excuse = x86_64_excuse};
    if (is_default) return row;

    row.features.structors = false;
    if (convention == Convention::x86_vectorcall) {
        row.keyword = "__attribute__((vectorcall))";
        row.features.variadics = false;
    } else if (convention == Convention::win64) {
        row.keyword = "__attribute__((ms_abi))";
        row.va_prefix = "ms_";
    } else if (convention == Convention::sysv64) {
        row.keyword = "__attribute__((sysv_abi))";
        row.va_prefix = "sysv_";
        // Clang cannot define a variadic System V function for Windows.
        row.features.variadics = target.compiler == Compiler::gcc;
    } else {
        throw std::logic_error(row.name + " has no keyword");
    }
    return row;
}

}  // namespace convoke::harness

#include "harness/engines/deduction.hpp"

#include <fmt/ranges.h>

#include "harness/program.hpp"
#include "harness/rows/family.hpp"

namespace convoke::harness {
namespace {

/// The front end only has to say which bytes hold data, so it reads a struct in place of the library's class.
ShapePtr library_class(const char* name, const char* type, const char* members) {
    return scalar(name,
                  fmt::format("#ifdef CONVOKE_API\ntypedef std::{1} {0};\n#else\ntypedef struct {{ {2} }} {0};\n#endif",
                              name, type, members));
}

std::vector<ShapePtr> deduced_scalars() {
    return {library_class("ComplexFloat", "complex<float>", "_Complex float m;"),
            library_class("ComplexDouble", "complex<double>", "_Complex double m;"),
            library_class("ComplexLong", "complex<long double>", "_Complex long double m;"),
            library_class("Floats", "pair<float, float>", "float m[2];"),
            library_class("Mixed", "pair<int, double>", "int m0; double m1;"),
            library_class("OneFloat", "array<float, 1>", "float m[1];"),
            library_class("Doubles", "array<double, 3>", "double m[3];"),
            library_class("View", "string_view", "char *m[2];"),
            scalar("char32_t")};
}

std::vector<std::string> keywords_of(const Target& target) {
    if (target.architecture == Architecture::x86_32) {
        return {"", "__attribute__((stdcall))", "__attribute__((fastcall))", "__attribute__((thiscall))",
                "__attribute__((regparm(3)))"};
    }
    if (target.architecture != Architecture::x86_64) return {""};
    // MinGW cannot build a sysv_abi function that has cleanups.
    return {"", "", target.system == System::windows ? "" : "__attribute__((ms_abi))"};
}

/// A struct of scalars, arrays and such structs, with no attribute. To refuse one is a failure.
bool is_ordinary(const Shape& shape) {
    if (!shape.is_record()) {
        // A DataType cannot stand for these.
        const bool is_foreign = shape.spelling == "__fp16" || shape.spelling.starts_with("_Complex");
        return !is_foreign && shape.definition.find("vector_size") == std::string::npos;
    }
    const auto is_ordinary_member = [](const Member& member) {
        return !member.bits && member.count != 0U && member.align == 0 && !member.is_packed &&
               !member.no_unique_address && is_ordinary(*member.shape);
    };
    Shape without_methods = shape;
    without_methods.specials.has_method = false;
    return shape.form == Shape::Form::struct_type && is_plain(without_methods) && !shape.is_packed && shape.pack == 0 &&
           shape.align == 0 && std::ranges::all_of(shape.members, is_ordinary_member);
}

std::string literal(const Bytes& bytes) {
    return bytes.empty() ? "\"\"" : fmt::format("\"\\x{:02x}\"", fmt::join(bytes, "\\x"));
}

/// The callee, and the function that tries it; see target/deduction.hpp.
std::string write_case(const Subject& subject, Declarations& declarations) {
    const Case& source = subject.source;
    std::string values;
    std::string checks;
    for (std::size_t index = 0; index <= source.params.size(); ++index) {
        const Datum& datum = index < source.params.size() ? subject.params[index] : subject.result;
        values += fmt::format("{{{}, {}, {}}},", datum.bytes.size(), literal(datum.bytes), literal(datum.mask));
        if (index < source.params.size()) checks += fmt::format(" receive({0}, &a{0});", index);
    }
    if (source.result) {
        constexpr std::array results{"({0} &&)*({0} *)bytes[{1}]", "*(const {0} *)bytes[{1}]",
                                     "{0}(*({0} *)bytes[{1}], 0)"};
        const char* result = results.at(static_cast<std::size_t>(construction_of(*source.result)));
        checks += " return " +
                  fmt::format(fmt::runtime(result), declarations.spell(source.result), source.params.size()) + ";";
    }
    return fmt::format(
        "{1} {{{2} }}\nstatic char case{0}_() {{ static const Value values[] = {{{3}}}; "
        "return judge<convoke::detail::PrototypeOf<decltype(&callee{0}_)>>(callee{0}_, values); }}\n",
        subject.number, declarations.head(source, fmt::format("callee{}_", subject.number)), checks, values);
}

std::string write_program(const Batch& batch) {
    Declarations declarations = batch.declarations;
    std::string text = "#include \"deduction.hpp\"\n" + declarations.definitions();
    std::string calls;
    for (const Subject& subject : batch.subjects) {
        text += write_case(subject, declarations);
        calls += fmt::format(" report(case{}_());", subject.number);
    }
    return text + "void run_cases() {" + calls + " }\n";
}

std::string build_commands(const Target& target, const Platform& platform) {
    std::string gxx = platform.compiler;
    gxx.replace(gxx.find("gcc"), 3, "g++");
    const bool is_bare = target.system == System::bare_metal;
    std::string compiler = gxx;
    if (target.compiler == Compiler::clang) {
        compiler =
            fmt::format("clang++-19 --target={}{}", target.name, gxx.substr(std::min(gxx.find(' '), gxx.size())));
        // Clang finds only a Linux compiler's libraries by itself, and the C API's enums must have GCC's size.
        if (is_bare) {
            compiler += fmt::format(
                R"( -fshort-enums $({} -xc++ -E -v /dev/null 2>&1 | sed -nE 's,^ (/.*(c\+\+.*|eabi/include))$,-isystem \1,p'))",
                gxx);
        }
    }
    // With the registers that the rows' vectors need.
    switch (target.architecture) {
    case Architecture::x86_32:
    case Architecture::x86_64: compiler += " -mavx"; break;
    case Architecture::arm32:
        if (target.compiler == Compiler::gcc) compiler += " -mfp16-format=ieee";
        break;
    default: break;
    }
    return fmt::format(
        "{} -std=gnu++20 $OPTIMIZE -w -Wno-psabi -fno-pic -fno-exceptions -fno-rtti -fno-strict-aliasing "
        "-fno-optimize-sibling-calls -I\"$INCLUDE\" -I\"$TARGET\" -c cases.cpp\n"
        "{} {} {} cases.o \"$LIBRARY\" -o program{}\n",
        compiler, is_bare ? platform.compiler : gxx, link_options(platform), is_bare ? "\"$TARGET\"/cortex_m4.S" : "",
        target.system == System::windows ? ".exe" : "");
}

Verdict verdict_of(char mark, const Case& source) {
    if (mark == '.') return {};
    if (mark != 'c' && mark != 'v') return {.as_callee = mark == 'x' ? "a value is wrong" : "the program dies"};
    if (std::ranges::all_of(source.params, [](const ShapePtr& shape) { return is_ordinary(*shape); }))
        return {.other = "refusal of an ordinary type"};
    return {.refusal = mark == 'c' ? "it is refused at compile time" : "it is refused with an error value"};
}

std::vector<Verdict> judge_deduction(const Platform& platform, const Batch& batch) {
    const testing::ScratchFolder folder;
    folder.write("cases.cpp", write_program(batch));
    folder.write("script", "");
    folder.write("log", "");
    const testing::RunOptions options{.environment = {"LIBRARY=" + library_of(platform, Client::c_api).string(),
                                                      "INCLUDE=" + (folders.sources / "include").string(),
                                                      "TARGET=" + (folders.sources / "tests/harness/target").string(),
                                                      batch.options.optimize ? "OPTIMIZE=-O1" : "OPTIMIZE=-O0"},
                                      .folder = folder.path()};
    const testing::Outcome built = testing::run({"sh", "-ec", batch.row->compile}, options);
    if (!folders.kept.empty()) {
        using enum std::filesystem::copy_options;
        std::filesystem::copy(folder.path(), folders.kept, recursive | overwrite_existing);
    }
    if (built.status != 0) throw BuildError(built.err.substr(0, 2000));
    const testing::Outcome ran = testing::run({"sh", "-ec", "ulimit -c 0; ulimit -t 10\n" + batch.row->run}, options);
    if (ran.status == 126 || ran.status == 127) throw std::runtime_error(ran.err);
    // The case in which the program dies has no mark, and those after it have no verdict.
    const std::string marks = (testing::read_file(folder / "log") + '?').substr(0, batch.subjects.size());
    std::vector<Verdict> verdicts;
    for (const char mark : marks) verdicts.push_back(verdict_of(mark, batch.subjects[verdicts.size()].source));
    return verdicts;
}

}  // namespace

Row deduction_row(Row row, const Platform& platform) {
    row.name = fmt::format("deduced/{}/{}", row.target.name, name_of(row.target.compiler));
    Features& features = row.features;
    features.deduced_keywords = keywords_of(row.target);
    std::ranges::copy(deduced_scalars(), std::back_inserter(features.others));
    // These need no processor but the oldest that the tests run on, and MinGW misaligns wider ones on its stack.
    std::erase_if(features.vectors, [&](const ShapePtr& vector) {
        return vector->spelling.starts_with("v64") ||
               (vector->spelling.starts_with("v32") && row.target.system == System::windows);
    });
    // The front end does not know of -fshort-enums.
    features.enums = row.target.system != System::bare_metal || row.target.compiler == Compiler::gcc;
    add_engine_commands(row, platform);
    row.compile = build_commands(row.target, platform);
    row.count = 24;
    row.batch_size = 100;
    row.judge = [=](const Batch& batch) { return judge_deduction(platform, batch); };
    return row;
}

}  // namespace convoke::harness

#include "commands/printf/format_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "common/input_error.hpp"
#include "compare/layout.hpp"
#include "compare/leaves.hpp"
#include "declaration/prototype.hpp"
#include "import/builtin_types.hpp"

namespace convoke {
namespace {

using Outcome = FormatRun::Outcome;

struct Family {
    std::string_view name;
    /// The parameters before the format.
    std::string_view leading{};
};

constexpr std::string_view stream = "void *stream, ";
constexpr std::string_view buffer = "char *buffer, ";
constexpr std::string_view sized_buffer = "char *buffer, size_t size, ";
constexpr std::string_view wide_buffer = "wchar_t *buffer, size_t size, ";
constexpr std::string_view input = "const char *input, ";
constexpr std::string_view wide_input = "const wchar_t *input, ";

constexpr auto families = std::to_array<Family>({
    {"printf"},
    {"fprintf", stream},
    {"dprintf", "int fd, "},
    {"sprintf", buffer},
    {"snprintf", sized_buffer},
    {"asprintf", "char **buffer, "},
    {"syslog", "int priority, "},
    {"wprintf"},
    {"fwprintf", stream},
    {"swprintf", wide_buffer},
    {"scanf"},
    {"fscanf", stream},
    {"sscanf", input},
    {"wscanf"},
    {"fwscanf", stream},
    {"swscanf", wide_input},
    {"printf_s"},
    {"fprintf_s", stream},
    {"sprintf_s", sized_buffer},
    {"wprintf_s"},
    {"swprintf_s", wide_buffer},
    {"scanf_s"},
    {"fscanf_s", stream},
    {"sscanf_s", input},
    {"wscanf_s"},
    {"swscanf_s", wide_input},
    {"_printf_p"},
    {"_fprintf_p", stream},
    {"_sprintf_p", sized_buffer},
});

const Family& find_family(std::string_view name) {
    const auto found = std::ranges::find(families, name, &Family::name);
    if (found != families.end()) return *found;
    throw InputError(fmt::format("'{}' is not of the printf or scanf family. {} takes {}.", name,
                                 setting_name(Setting::function), fmt::join(format_functions(), ", ")));
}

/// The value that the flags give a macro.
std::optional<llvm::StringRef> definition_of(llvm::StringRef macro, const Source& source) {
    std::optional<llvm::StringRef> value;
    for (llvm::StringRef flag : source.compiler_flags) {
        flag.consume_front("-D");
        if (flag.split('=').first == macro) value = flag.split('=').second;
    }
    return value;
}

/// MinGW's headers choose among three libraries.
CLibrary mingw_library(const Source& source, const Target& target) {
    const std::optional<llvm::StringRef> wants_own = definition_of("__USE_MINGW_ANSI_STDIO", source);
    if (wants_own && wants_own != "0") return CLibrary::mingw;
    if (target.has_ucrt || definition_of("_UCRT", source)) return CLibrary::microsoft;
    if (!wants_own) return CLibrary::mingw;
    throw InputError(
        "__USE_MINGW_ANSI_STDIO=0 selects the formats of the old msvcrt.dll, which differ from one Windows to the "
        "next. Leave it out, or define _UCRT.");
}

Dialect dialect_of(llvm::StringRef function, const Source& source, const Target& target) {
    Dialect dialect{library_of(target), target.pointer_size() == 8, function.contains("scanf"), function.contains('w')};
    const bool is_mingw = target.system == System::windows && target.cxx_abi == CxxAbi::itanium;
    if (is_mingw) dialect.library = mingw_library(source, target);
    dialect.is_syslog = function == "syslog";
    dialect.has_buffer_sizes = function.ends_with("_s");
    dialect.has_positions = function.ends_with("_p");
    if (dialect.has_buffer_sizes || dialect.has_positions) {
        if (target.system != System::windows) {
            throw InputError(fmt::format("{} has no {}, which is Microsoft's. Add {} or {}.", name_of(dialect.library),
                                         function.str(), setting_name(Setting::target, "win64"),
                                         setting_name(Setting::target, "win32")));
        }
        dialect.library = CLibrary::microsoft;
    }
    dialect.lacks_long_double = is_mingw && dialect.library == CLibrary::microsoft;
    return dialect;
}

Call lowered(Declaration function) {
    Call call = plan_call(std::move(function));
    if (!call.is_lowered()) throw InputError(call.function.error);
    return call;
}

/// The call as it is made. The prototype has a name of its own, since the types may come with <stdio.h>.
Declaration import_call(const FormatCall& call, const FormatRun& run, const Target& target) {
    const std::string parameters = fmt::format("({}const {} *format, ...)", find_family(run.function).leading,
                                               run.dialect.is_wide ? "wchar_t" : "char");
    Source source = call.types;
    if (target.system == System::windows && source.text.size() <= 1 &&
        llvm::StringRef(call.arguments).contains("_STRING"))
        source.text = "#include <windows.h>\n#include <winternl.h>";
    source.text += fmt::format("\n;\n#include <stddef.h>\nint convoke_formatted{};\n", parameters);
    Declaration function;
    try {
        function = import_source(source, {{"convoke_formatted"}, false, call.arguments}, target).at(0);
    } catch (const InputError& error) {
        const std::string arguments = setting_name(Setting::varargs);
        if (!llvm::StringRef(error.what()).contains(arguments)) throw;
        throw InputError(fmt::format("{}\n{} takes types, not values, and {} declares them.", error.what(), arguments,
                                     setting_name(Setting::types)));
    }
    function.name = run.function;
    function.declaration = fmt::format("int {}{}", run.function, parameters);
    function.link_name = {run.function};
    function.c_link_name = function.link_name;
    function.cxx_link_name.reset();
    return function;
}

const Type* type_read(const Conversion& conversion, const Target& target) {
    return builtin_type(conversion.use == Use::value ? conversion.type : "void *", target);
}

/// The function as the format has it read its arguments.
Declaration reader_of(const Declaration& caller, FormatRun& run) {
    const std::uint32_t named = caller.signature.named_count;
    std::vector<const Conversion*> slots;
    for (const Outcome& outcome : run.outcomes) {
        const std::optional<std::uint32_t> slot = outcome.conversion.argument;
        if (!slot) continue;
        slots.resize(std::max<std::size_t>(slots.size(), *slot + 1));
        if (slots[*slot] == nullptr) slots[*slot] = &outcome.conversion;
    }

    Declaration reader = caller;
    reader.erase_params(named, reader.params.size());
    for (const Conversion* conversion : slots) {
        const std::size_t index = reader.params.size();
        if (conversion != nullptr) {
            const std::string text = run.format.substr(conversion->position, conversion->length);
            reader.add_vararg({conversion->letter == '*' ? "* of " + text : text, expected_type(*conversion)},
                              type_read(*conversion, caller.target));
            continue;
        }
        // No conversion says how large this one is, so nothing is blamed on those that follow.
        const bool is_passed = index < caller.params.size();
        reader.add_vararg({"skipped", is_passed ? caller.params[index].type : "int"},
                          is_passed ? caller.signature.params[index] : builtin_type("int", caller.target));
        const auto slot = static_cast<std::uint32_t>(index - named);
        const auto is_meant = [&](const Outcome& outcome) { return outcome.conversion.meant_for == slot; };
        if (std::ranges::none_of(run.outcomes, is_meant)) run.skipped.push_back(slot);
    }
    return reader;
}

/// Whether C takes the two for one type, but for signedness. An enum is its underlying integer.
bool have_one_rank(const Type& given, const Type& wanted) {
    if (given.size != wanted.size || given.format != wanted.format) return false;
    if (given.kind == Kind::pointer || wanted.kind == Kind::pointer) return given.kind == wanted.kind;
    const bool is_enum = given.origin != nullptr && !given.origin->enumerators.empty();
    // In C, wchar_t is a name for another integer.
    return given.is_integer() == wanted.is_integer() && !given.is_record() &&
           (is_enum || spelling_of(wanted) == "wchar_t" || rank_of(spelling_of(given)) == rank_of(spelling_of(wanted)));
}

const Type& scalar_at(const Type& type, std::uint32_t offset) {
    const Leaf leaf = leaf_from(type, offset);
    return leaf.type == nullptr ? type : without_arrays(*leaf.type);
}

/// `target` is what a pointer leads to, if that is known.
Trouble judge_target(const Type* target, const Conversion& conversion, const Target& platform) {
    if (target == nullptr) return Trouble::none;
    if (conversion.letter == 'Z') {
        const std::optional<std::uint32_t> unit = counted_string_unit(*target);
        const std::uint32_t wanted = conversion.type == "ANSI_STRING" ? 1 : 2;
        return unit && (unit == 0U || unit == wanted) ? Trouble::none : Trouble::pointee;
    }
    const Type& wanted = *builtin_type(conversion.type.ends_with('*') ? "void *" : conversion.type, platform);
    if (have_one_rank(without_arrays(*target), wanted)) return Trouble::none;
    const Type& first = scalar_at(*target, 0);
    const bool is_class = target->traits.nontrivial_destructor || target->traits.nontrivial_copy;
    const bool fits = !first.is_record() && match_layouts(first, wanted).agreement <= Agreement::signedness;
    return fits && !is_class ? Trouble::luck : Trouble::pointee;
}

class Judge {
public:
    explicit Judge(const Diff& diff) : diff_(diff), findings_(diff.callee.plan.params.size()) {
        for (const Difference& finding : diff.comparison.differences) {
            const bool is_about_bytes = finding.moment == Moment::arguments;
            if (is_about_bytes && finding.callee_value.role == ValueId::Role::parameter) {
                findings_[finding.callee_value.index] = &finding;
            }
            is_regrouped_ = is_regrouped_ || finding.fault == Fault::regrouped;
        }
    }

    [[nodiscard]] Trouble run(const Outcome& outcome) const {
        const Conversion& conversion = outcome.conversion;
        const Target& target = diff_.caller.function.target;
        const Type& wanted = *type_read(conversion, target);
        const Reading& reading = diff_.comparison.params[outcome.reader.index];
        const Transfer& first = reading.transfers.front();
        if (!outcome.argument && !is_regrouped_) return Trouble::missing;

        const Value& sent = value_of(diff_.caller.plan, is_regrouped_ ? first.source : outcome.argument);
        // Two conversions may read one numbered argument, and the first has decided its type.
        const Type& decided = *value_of(diff_.callee.plan, outcome.reader).type;
        if (match_layouts(decided, wanted).agreement > Agreement::pointer_as_integer) return Trouble::type;
        if (sent.mode == Mode::indirect_copy && conversion.use == Use::load && first.source == outcome.argument) {
            const bool is_text = judge_target(sent.type, conversion, target) == Trouble::luck;
            return is_text ? Trouble::luck : Trouble::type;
        }
        if (!arrives(outcome, *sent.type)) {
            const bool fits =
                !sent.type->is_record() && match_layouts(*sent.type, wanted).agreement <= Agreement::signedness;
            return fits ? Trouble::shifted : Trouble::type;
        }

        const Type& given = scalar_at(*sent.type, first.source_offset);
        const Trouble at_best = have_one_rank(*sent.type, wanted) ? Trouble::none : Trouble::luck;
        if (conversion.use == Use::value) return at_best;
        if (given.kind != Kind::pointer) return sent.type->is_record() ? Trouble::type : Trouble::not_pointer;
        if (given.origin == nullptr) return at_best;
        const Trouble trouble = judge_target(given.origin->pointee, conversion, target);
        if (trouble <= Trouble::luck && conversion.use == Use::store && given.origin->pointee_is_const) {
            return Trouble::read_only;
        }
        return std::max(trouble, at_best);
    }

private:
    /// Whether the conversion reads one whole scalar of its argument.
    [[nodiscard]] bool arrives(const Outcome& outcome, const Type& sent) const {
        const Difference* finding = findings_[outcome.reader.index];
        if (finding == nullptr) return true;
        if (finding->fault == Fault::opaque) return sent.kind == Kind::union_type;
        if (finding->fault == Fault::leading_members) {
            const Reading& reading = diff_.comparison.params[outcome.reader.index];
            return !scalar_at(sent, 0).is_record() && std::ranges::all_of(reading.transfers, [&](const Transfer& part) {
                return part.source == outcome.argument && part.source_offset == part.place.offset;
            });
        }
        return finding->is_harmless();
    }

    const Diff& diff_;
    std::vector<const Difference*> findings_;
    bool is_regrouped_ = false;
};

bool is_portable(const Outcome& outcome, const Declaration& caller) {
    if (outcome.trouble != Trouble::none) return false;
    const Conversion& conversion = outcome.conversion;
    if (conversion.type.starts_with("void") || conversion.letter == 'Z') return true;
    return rank_of(caller.params[outcome.argument.index].type) == rank_of(expected_type(conversion));
}

}  // namespace

std::vector<std::string_view> format_functions() {
    std::vector<std::string_view> names(families.size());
    std::ranges::transform(families, names.begin(), &Family::name);
    return names;
}

std::string expected_type(const Conversion& conversion) {
    if (conversion.use == Use::value) return std::string(conversion.type);
    return fmt::format("{}{}*", conversion.type, conversion.type.ends_with('*') ? "" : " ");
}

std::optional<std::uint32_t> counted_string_unit(const Type& type) {
    std::vector<Leaf> leaves;
    for (Leaves rest(type); leaves.size() < 4 && rest.seek(0); rest.drop()) leaves.push_back(rest.front());
    if (leaves.size() != 3 || leaves[0].bits != 16 || leaves[1].bits != 16) return std::nullopt;
    const Type& text = *leaves[2].type;
    if (text.kind != Kind::pointer || leaves[2].offset() != text.size) return std::nullopt;
    return text.origin != nullptr && text.origin->pointee != nullptr ? text.origin->pointee->size : 0;
}

std::string rank_of(std::string_view spelling) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(spelling, words, " ");
    std::string rank;
    for (llvm::StringRef word : words) {
        word.consume_front("std::");
        if (word == "ssize_t") word = "size_t";
        if (word == "uintmax_t") word = "intmax_t";
        if (word.ends_with("*const")) word = word.drop_back(5);
        if (word != "const" && word != "volatile" && word != "signed" && word != "unsigned") rank += word;
    }
    return rank;
}

FormatRun run_format(const FormatCall& call, const Target& target) {
    FormatRun run{.function = call.function.empty() ? "printf" : call.function, .format = {}, .dialect = {}};
    run.dialect = dialect_of(find_family(run.function).name, call.types, target);
    const FormatText text = read_format_text(call.format, run.dialect);
    if (text.is_wide && !run.dialect.is_wide) {
        if (!call.function.empty()) {
            throw InputError(
                fmt::format("the format is a wide string, and {} takes a narrow one. Remove the L, or "
                            "name a wide function such as wprintf with {}.",
                            run.function, setting_name(Setting::function)));
        }
        run.function = "wprintf";
        run.dialect.is_wide = true;
    }
    run.format = text.text;
    for (Conversion& conversion : parse_format(run.format, run.dialect))
        run.outcomes.push_back({std::move(conversion)});

    Diff& diff = run.diff;
    diff.caller = lowered(import_call(call, run, target));
    diff.callee = lowered(reader_of(diff.caller.function, run));
    diff.comparison = compare(diff.caller, diff.callee);

    const Declaration& caller = diff.caller.function;
    const Judge judge(diff);
    for (Outcome& outcome : run.outcomes) {
        const Conversion& conversion = outcome.conversion;
        if (const auto slot = conversion.argument ? conversion.argument : conversion.meant_for) {
            const std::size_t index = caller.signature.named_count + *slot;
            if (conversion.argument) outcome.reader = parameter_id(index);
            if (index < caller.params.size()) outcome.argument = parameter_id(index);
        }
        outcome.trouble = outcome.reader ? judge.run(outcome) : Trouble::invalid;
        outcome.is_portable = outcome.argument && is_portable(outcome, caller);
    }
    return run;
}

}  // namespace convoke

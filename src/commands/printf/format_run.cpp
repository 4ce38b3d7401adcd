#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "commands/printf/printf.hpp"
#include "common/input_error.hpp"
#include "compare/layout.hpp"
#include "compare/leaves.hpp"
#include "declaration/prototype.hpp"
#include "import/builtin_types.hpp"

namespace convoke {
namespace {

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
Declaration import_call(const FormatCall& call, const FormatReport& run, const Target& target) {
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
Declaration reader_of(const Declaration& caller, std::span<const CheckedConversion> conversions) {
    std::vector<const Conversion*> slots;
    for (const Conversion& conversion : conversions) {
        if (!conversion.fault.empty()) continue;
        slots.resize(std::max<std::size_t>(slots.size(), *conversion.slot + 1));
        if (slots[*conversion.slot] == nullptr) slots[*conversion.slot] = &conversion;
    }

    Declaration reader = caller;
    reader.erase_params(caller.signature.named_count, reader.params.size());
    for (const Conversion* conversion : slots) {
        const std::size_t index = reader.params.size();
        if (conversion != nullptr) {
            reader.add_vararg({conversion->label(), conversion->argument_type()},
                              type_read(*conversion, caller.target));
        } else if (index < caller.params.size()) {
            // No conversion says how large this one is, so nothing is blamed on those that follow.
            reader.add_vararg({"skipped", caller.params[index].type}, caller.signature.params[index]);
        } else {
            reader.add_vararg({"skipped", "int"}, builtin_type("int", caller.target));
        }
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

bool is_same_scalar(const Type& given, const Type& wanted) {
    return !given.is_record() && match_layouts(given, wanted).agreement <= Agreement::signedness;
}

/// `target` is what a pointer leads to, if that is known.
Fit fit_of_target(const Type* target, const Conversion& conversion, const Target& platform) {
    if (target == nullptr) return Fit::right;
    if (conversion.letter == 'Z') {
        const std::optional<std::uint32_t> unit = counted_string_unit(*target);
        const std::uint32_t wanted = conversion.type == "ANSI_STRING" ? 1 : 2;
        return unit && (unit == 0U || unit == wanted) ? Fit::right : Fit::pointee;
    }
    const Type& wanted = *builtin_type(conversion.type.ends_with('*') ? "void *" : conversion.type, platform);
    if (have_one_rank(without_arrays(*target), wanted)) return Fit::right;
    const bool is_class = target->traits.nontrivial_destructor || target->traits.nontrivial_copy;
    return is_same_scalar(scalar_at(*target, 0), wanted) && !is_class ? Fit::lucky : Fit::pointee;
}

/// Whether the reading, with what the comparison found in it, is one whole scalar of the argument.
bool arrives(const Reading& reading, const Difference* found, ValueId argument, const Type& sent) {
    if (found == nullptr) return true;
    if (found->fault == Fault::opaque) return sent.kind == Kind::union_type;
    if (found->fault != Fault::leading_members) return found->is_harmless();
    return !scalar_at(sent, 0).is_record() && std::ranges::all_of(reading.transfers, [&](const Transfer& part) {
        return part.source == argument && part.source_offset == part.place.offset;
    });
}

/// The comparison says which bytes arrive. This adds what C asks of a format's arguments beyond that.
Fit fit_of(const CheckedConversion& conversion, const Diff& diff, const Difference* found, bool is_regrouped) {
    const Target& target = diff.caller.function.target;
    const Type& wanted = *type_read(conversion, target);
    const Reading& reading = diff.comparison.params[conversion.reader.index];
    const Transfer& first = reading.transfers.front();
    if (!conversion.argument && !is_regrouped) return Fit::missing;

    const Value& sent = value_of(diff.caller.plan, is_regrouped ? first.source : conversion.argument);
    // Two conversions may read one numbered argument, and the first has decided its type.
    const Type& decided = *value_of(diff.callee.plan, conversion.reader).type;
    if (match_layouts(decided, wanted).agreement > Agreement::pointer_as_integer) return Fit::wrong;
    if (sent.mode == Mode::indirect_copy && conversion.use == Use::load && first.source == conversion.argument)
        return fit_of_target(sent.type, conversion, target) == Fit::lucky ? Fit::lucky : Fit::wrong;
    if (!arrives(reading, found, conversion.argument, *sent.type))
        return is_same_scalar(*sent.type, wanted) ? Fit::shifted : Fit::wrong;

    const Type& given = scalar_at(*sent.type, first.source_offset);
    const Fit at_best = have_one_rank(*sent.type, wanted) ? Fit::right : Fit::lucky;
    if (conversion.use == Use::value) return at_best;
    if (given.kind != Kind::pointer) return sent.type->is_record() ? Fit::wrong : Fit::not_pointer;
    if (given.origin == nullptr) return at_best;
    const Fit fit = fit_of_target(given.origin->pointee, conversion, target);
    if (fit <= Fit::lucky && conversion.use == Use::store && given.origin->pointee_is_const) return Fit::read_only;
    return std::max(fit, at_best);
}

}  // namespace

std::vector<std::string_view> format_functions() {
    std::vector<std::string_view> names(families.size());
    std::ranges::transform(families, names.begin(), &Family::name);
    return names;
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

FormatReport run_format(const FormatCall& call, const Target& target) {
    FormatReport run{.function = call.function.empty() ? "printf" : call.function};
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
        run.conversions.push_back({std::move(conversion)});

    Diff& diff = run.diff;
    diff.caller = lowered(import_call(call, run, target));
    diff.callee = lowered(reader_of(diff.caller.function, run.conversions));
    diff.comparison = compare(diff.caller, diff.callee);

    const std::vector<Difference>& differences = diff.comparison.differences;
    const bool is_regrouped = std::ranges::count(differences, Fault::regrouped, &Difference::fault) != 0;
    std::vector<const Difference*> found(diff.callee.plan.params.size());
    for (const Difference& difference : differences) {
        if (difference.moment == Moment::arguments && difference.callee_value.role == ValueId::Role::parameter)
            found[difference.callee_value.index] = &difference;
    }
    for (CheckedConversion& conversion : run.conversions) {
        const std::size_t index = diff.caller.function.signature.named_count + conversion.slot.value_or(0);
        if (conversion.slot && index < diff.caller.plan.params.size()) conversion.argument = parameter_id(index);
        if (conversion.fault.empty()) conversion.reader = parameter_id(index);
        conversion.fit = conversion.reader ? fit_of(conversion, diff, found[index], is_regrouped) : Fit::invalid;
    }
    return run;
}

}  // namespace convoke

#include "import/symbol.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

#include "common/input_error.hpp"
#include "import/builtin_types.hpp"
#include "lower/conventions.hpp"
#include "symbols/name.hpp"

namespace convoke {
namespace {

using fmt::format;

/// Stands for a class of unknown size where every class travels alike.
constexpr Type any_class{.kind = Kind::struct_type, .traits = {.is_cxx = true}, .size = 64};

/// Throws InputError, naming a type that the name does not describe.
Declaration function_of(const SymbolName& demangled, const Target& target) {
    Declaration function{.name = demangled.name, .declaration = demangled.declaration, .target = target};
    function.signature = {
        .is_variadic = demangled.is_variadic, .kind = demangled.function_kind, .convention = demangled.convention};
    const auto find = [&](const MangledType& type) {
        const Type* found = builtin_type(type.builtin, target);
        if (found == nullptr) throw InputError(format("the name does not give the layout of '{}'", type.text));
        return found;
    };
    if (demangled.function_kind != FunctionKind::plain)
        function.add_param({"this", demangled.scope + " *"}, builtin_type("void *", target));
    for (const MangledType& type : demangled.params) function.add_param({.type = type.text}, find(type));
    const MangledType result = demangled.result.value_or(MangledType{"unknown", "void"});
    // Under vectorcall a struct of floats or vectors may come back in registers.
    const bool is_any_class = result.is_class && demangled.function_kind == FunctionKind::method &&
                              demangled.convention != Convention::x86_vectorcall;
    function.result_type = result.text;
    function.signature.result = is_any_class ? &any_class : find(result);
    return function;
}

/// The convention that a keyword, or its absence, comes to on the target.
Convention convention_of(SymbolName demangled, const Target& target) {
    demangled.params.clear();
    demangled.result.reset();
    const Call call = plan_call(function_of(demangled, target));
    return call.is_lowered() ? call.plan.convention : demangled.convention;
}

class Reader {
public:
    Reader(SymbolName text, const Target& target, bool is_chosen)
        : text_(std::move(text)), given_(target), is_chosen_(is_chosen) {}

    SymbolReport run() {
        if (text_.kind == SymbolKind::data) {
            take(text_);
            out_.target = given_.system == System::windows ? given_ : *find_target("i686-windows-msvc");
        } else if (scheme_of(text_.name) == Scheme::microsoft) {
            read_microsoft();
        } else if (!read_rust() && !read_itanium()) {
            read_c();
        }
        out_.symbol = text_.symbol;
        out_.is_import = text_.is_import;
        out_.version = text_.version;
        if (!out_.call) out_.assumptions.clear();
        if (is_chosen_ && out_.target != given_) {
            note(format("{} has no names of this form, so it is read for {}.", given_.name, out_.target.name));
        }
        if (text_.is_import) note("The prefix marks the import table's pointer to it: it is declared dllimport.");
        if (!text_.version.empty())
            note(format("'{}' is an ELF version or relocation, and no part of the name.", text_.version));
        return std::move(out_);
    }

private:
    void take(const SymbolName& name) { static_cast<SymbolName&>(out_) = name; }
    void note(std::string sentence) { out_.notes.push_back(std::move(sentence)); }

    void note_open_target(std::string_view others) {
        if (!is_chosen_)
            note(format("The name would be the same on {}. Choose with {}.", others, setting_name(Setting::target)));
    }

    /// The chosen target, then the named ones that resemble it most. An empty name is the default target.
    [[nodiscard]] std::vector<Target> candidates(std::initializer_list<std::string_view> names) const {
        std::vector<Target> list;
        for (const std::string_view name : names) list.push_back(name.empty() ? given_ : *find_target(name));
        if (is_chosen_) {
            std::ranges::stable_partition(list, [&](const Target& target) {
                return target.system == given_.system && target.pointer_size() == given_.pointer_size();
            });
            list.insert(list.begin(), given_);
        }
        std::erase_if(list, [&](const Target& target) {
            return (text_.is_import && target.system != System::windows) ||
                   (!text_.version.empty() && target.system != System::gnu_linux);
        });
        return list;
    }

    void read_microsoft() {
        const std::optional<SymbolName> demangled = demangle_microsoft(text_.name);
        if (!demangled) {
            throw InputError(
                "LLVM's demangler rejects it as a Microsoft C++ name. Check that none of it is cut off, and put it in "
                "single quotes, so that the shell leaves ? and $ alone");
        }
        const auto list = candidates({"i686-windows-msvc", "x86_64-windows-msvc"});
        out_.target = *std::ranges::find_if(list, [&](const Target& target) {
            return target.cxx_abi == CxxAbi::microsoft &&
                   (demangled->pointer_size == 0 || demangled->pointer_size == target.pointer_size());
        });
        take(*demangled);
        if (out_.pointer_size != 4)
            note_open_target(out_.pointer_size == 8 ? "aarch64-windows-msvc" : "64-bit Windows");
        place();
    }

    bool read_rust() {
        static const llvm::Regex legacy("^_?_ZN.*17h[0-9a-f]{16}E");
        const std::string_view name = std::string_view(text_.name).substr(text_.name.starts_with("__") ? 1 : 0);
        if (!name.starts_with("_R") && !legacy.match(text_.name)) return false;
        if (!llvm::nonMicrosoftDemangle(name, out_.name)) return false;
        out_.scheme = Scheme::rust;
        out_.target = given_;
        out_.obstacle = "Rust's own convention is not stable, and its names hold no parameters";
        return true;
    }

    bool read_itanium() {
        for (const Target& target :
             candidates({"", "x86_64-linux-gnu", "x86_64-windows-gnu", "arm64-apple-macos", "i686-windows-gnu"})) {
            const std::optional<SymbolName> plain = undecorate(text_.name, target);
            if (!plain || target.cxx_abi != CxxAbi::itanium) continue;
            // Linkers and export tables show such names without the target's underscore.
            if (!plain->name.starts_with("_Z") && !text_.name.starts_with("_Z")) continue;
            const std::optional<SymbolName> demangled = demangle_itanium(text_.name);
            if (!demangled) continue;
            take(*demangled);
            if (plain->argument_bytes) out_.convention = plain->convention;
            out_.target = target;
            out_.argument_bytes = plain->argument_bytes;
            if (demangled->kind == SymbolKind::function && !plain->argument_bytes) {
                note_open_target(target.system == System::apple ? "x86_64-apple-macos and i686-windows-gnu"
                                                                : "other targets");
            }
            settle_this();
            place();
            return true;
        }
        return false;
    }

    /// The N of `@N` counts `this`, and so tells whether there is one.
    void settle_this() {
        if (out_.is_kind_known || !out_.argument_bytes) return;
        std::uint32_t bytes = 0;
        for (const MangledType& parameter : out_.params) {
            const Type* type = builtin_type(parameter.builtin, out_.target);
            if (type == nullptr) return;
            bytes += align_up(type->size, out_.target.pointer_size());
        }
        out_.is_kind_known = true;
        if (bytes == *out_.argument_bytes) out_.function_kind = FunctionKind::plain;
    }

    void read_c() {
        static const llvm::Regex looks_mangled("^_?_Z([0-9]|N[0-9KS]|St|T[VIS]|G[TV][a-z])[^@]*$");
        const auto as_chosen = is_chosen_ ? undecorate(text_.name, given_) : std::nullopt;
        if (looks_mangled.match(text_.name) && !(as_chosen && as_chosen->name.starts_with('Z'))) {
            throw InputError(
                "it starts like an Itanium C++ name but LLVM's demangler rejects it. Check that none of it is cut off");
        }
        for (const Target& target : candidates({"i686-windows-msvc", "", "x86_64-linux-gnu", "x86_64-windows-msvc"})) {
            const std::optional<SymbolName> plain = undecorate(text_.name, target);
            if (!plain) continue;
            const bool is_far_fetched =
                plain->is_export_name ? !plain->argument_bytes
                                      : text_.is_import && plain->name == text_.name && target.pointer_size() == 4;
            if (is_far_fetched && !(is_chosen_ && target == given_)) continue;
            out_.target = target;
            return describe_c(*plain);
        }
        throw InputError("no target decorates names this way. After a last @ comes a count of bytes, a multiple of 4");
    }

    void describe_c(const SymbolName& plain) {
        take(plain);
        out_.obstacle = "a C name holds no types";
        if (plain.argument_bytes) {
            out_.kind = SymbolKind::function;
            note(
                format("Its parameters take {} bytes, each rounded up to {}. That counts those in registers and no "
                       "hidden result pointer, so the callee may pop another number.",
                       *plain.argument_bytes, out_.target.pointer_size()));
            if (plain.is_export_name)
                note(format("A MinGW DLL exports it so; in an object file it is _{}.", text_.name));
            if (*plain.argument_bytes % 8 == 0 && text_.name.find("@@") != std::string::npos)
                note_open_target("64-bit Windows");
        } else if (plain.is_export_name) {
            note("A DLL may export a function of any convention under its bare name.");
        } else if (plain.convention == Convention::unspecified) {
            out_.convention = conventions_of(out_.target).front();
            note("Names hold no convention on this target. This is its default, which an attribute may override.");
        } else {
            if (plain.name != text_.name)
                note("A variable, or a function with GCC's regparm or thiscall, has the same name.");
            note_open_target(plain.name == text_.name ? "any target, for a C name in capitals"
                                                      : "Apple's systems; on Linux the underscore is part of the name");
        }
    }

    void place() {
        if (out_.kind != SymbolKind::function) return;
        const bool is_open = out_.convention == Convention::unspecified;
        if (is_open && !out_.obstacle.empty()) return;
        const SymbolName written = out_;
        out_.convention = convention_of(written, out_.target);
        if (!out_.obstacle.empty()) return;
        try {
            Declaration function = function_of(written, out_.target);
            function.link_name = {text_.name, true};
            Call call = plan_call(std::move(function));
            if (!call.is_lowered()) throw InputError(call.function.error);
            if (!out_.result) call.plan.result.rule = {};
            out_.call = std::move(call);
        } catch (const InputError& error) {
            out_.obstacle = error.what();
            return;
        }
        list_assumptions(is_open);
    }

    void list_assumptions(bool is_convention_open) {
        std::vector<std::string>& list = out_.assumptions;
        if (!out_.result) {
            list.emplace_back(
                "The result, which the name omits, needs no hidden pointer. One could shift the arguments.");
        }
        if (!out_.is_kind_known) {
            list.push_back(
                format("It is a method of '{}'. A static method or a namespace's function has the same name, "
                       "and no 'this'.",
                       out_.scope));
        }
        if (out_.result && out_.result->is_class) {
            note(format("'{}' is shown as a plain struct. Any other class comes back in the same place.",
                        out_.result->text));
        }
        if (is_convention_open && out_.target.architecture == Architecture::x86_32) {
            list.emplace_back("No attribute changes the convention, which the name would not show.");
        }
    }

    SymbolName text_;
    const Target& given_;
    bool is_chosen_;
    SymbolReport out_;
};

}  // namespace

SymbolReport explain_symbol(std::string_view typed, const Target& target, bool is_chosen) {
    try {
        return Reader(unwrap_symbol(typed), target, is_chosen).run();
    } catch (const InputError& error) {
        return {{.symbol = std::string(typed)}, error.what()};
    }
}

}  // namespace convoke

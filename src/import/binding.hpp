#pragma once

#include <span>
#include <string>
#include <vector>

#include "declaration/call.hpp"

namespace convoke {

class Binding;

/// One function that a binding imports, on one target.
struct Import {
    const Binding& binding;
    /// What the binding's runtime does to values shows in the types: they are those that really travel.
    Call call{};
    /// With what encloses it in the binding's language: `Native.reset`.
    std::string qualified_name{};
    /// The library that the runtime loads. Empty where a linker searches all that it is given.
    std::string library{};
    /// The symbol as the binding spells it, and what the library's source would call that function: `K::m`.
    std::string symbol{};
    std::string source_name{};
    /// The names that are looked up, in order, without `_` and `@N`.
    std::vector<std::string> names{};
    /// The user vouches that the given libraries should have it. Else it may be another library's.
    bool is_expected = true;
    /// What the binding needs to write the declaration again.
    std::shared_ptr<const void> syntax{};
};

/// What to type instead, and what to do besides or instead. At least one is set.
struct Fix {
    std::string declaration{};
    std::string advice{};
};

/// Declarations of foreign functions in some language: all that `check` knows of that language and its runtime.
class Binding {
public:
    /// How a symbol is found.
    struct Lookup {
        /// By its name in a library that is loaded, as `dlsym` and `GetProcAddress` do. Else a linker finds it.
        bool is_at_run_time;
        /// A C or C++ compiler derives the name from the declaration, and may be the one that built the library.
        bool is_by_compiler;
        /// What happens when it is not found: "a call of it does not link".
        std::string_view failure;
    };

    virtual ~Binding() = default;

    [[nodiscard]] virtual Lookup lookup() const = 0;

    /// Why the runtime does not run on the target. Empty when it does.
    [[nodiscard]] virtual std::string obstacle(const Target& /*target*/) const { return {}; }

    /// Throws InputError. A function whose types are unknown has an `error`.
    virtual std::vector<Import> read(const Target& target) = 0;

    /// The import's function as a library for another ABI would have it, where the binding can tell.
    [[nodiscard]] virtual std::optional<Declaration> as_built_for(const Import& import, const Target& other) const = 0;

    /// Stands for the result among `wrong_pointers`.
    static constexpr std::size_t result_index = SIZE_MAX;

    /// `wrong` is the import's function or one of its callbacks, and `right` what it should agree with. Values whose
    /// types travel alike may keep their spelling, but not `wrong_pointers`.
    [[nodiscard]] virtual Fix fix_function(const Import& import, const Declaration& wrong, const Call& right,
                                           std::span<const std::size_t> wrong_pointers) const = 0;

    /// The same for a struct.
    [[nodiscard]] virtual std::string fix_record(const Import& import, std::string_view name,
                                                 const Type& right) const = 0;

    /// Makes the import find its own function under the name that the library has for it.
    [[nodiscard]] virtual Fix fix_symbol(const Import& import, const std::string& symbol) const = 0;
};

}  // namespace convoke

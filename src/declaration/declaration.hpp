#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/signature.hpp"
#include "model/target.hpp"

namespace convoke {

struct Enumerator {
    std::string name;
    std::int64_t value = 0;
};

struct Declaration;
struct SpecialMembers;

enum class Referent : std::uint8_t { unstated, one, array, text };

struct TypeOrigin {
    /// Without typedefs: `unsigned long`, `struct P`.
    std::string spelling{};
    std::vector<Enumerator> enumerators{};
    /// What a pointer or a reference leads to, when that is a complete object type.
    const Type* pointee = nullptr;
    bool pointee_is_const = false;
    /// What a binding says lies behind a pointer: C does not say.
    Referent referent = Referent::unstated;
    /// What a pointer to a function with a prototype leads to. Its own `storage` is empty.
    const Declaration* callback = nullptr;
    /// The member that makes a class non-trivial for calls: "destructor H::~H()".
    std::string nontrivial_member{};
    /// How such a class is copied and destroyed at run time.
    std::shared_ptr<const SpecialMembers> special_members{};
};

struct Parameter {
    /// Empty when the declaration gives none.
    std::string name{};
    /// As written, typedefs kept. For a variadic argument, the promoted type.
    std::string type{};
    /// A variadic argument's type before promotion, when that differs.
    std::string promoted_from{};
    const Type* unpromoted = nullptr;
};

struct LinkName {
    std::string text{};
    /// An `asm` label or a Microsoft C++ name, which takes no further decoration.
    bool is_final = false;
};

/// A function as someone declared it, for one target. A copy shares the types, and may be edited by itself.
struct Declaration {
    /// `f`, or `K::m`.
    std::string name{};
    /// The prototype, on one line.
    std::string declaration{};
    Target target{};
    /// Bytes into the source of the declaration, or of the `#include` that brings it in.
    std::uint32_t position = 0;
    /// Where it is declared. The file is empty for text that came from none.
    std::string file{};
    std::uint32_t line = 0;
    /// The source itself declares it, not a header that it includes.
    bool is_own = false;
    /// A system header declares it.
    bool is_system = false;
    /// False for a private method, and for any method of a private class.
    bool is_public = true;
    /// False for C's `int f();`.
    bool has_prototype = true;
    /// False when a caller needs no library to supply it: it is static, inline, pure, weak or only a type.
    bool needs_symbol = true;
    /// Its runtime sends every integer with at least 32 bits, whatever the convention asks.
    bool widens_integers = false;
    /// In C++ an empty list of parameters is written `()`.
    bool is_cxx = false;
    /// What stands before and after a method's prototype: `virtual `, ` const`.
    std::string_view specifier{};
    std::string qualifiers{};
    /// Why there is no signature, with the way out. Empty when there is one.
    std::string error{};

    Signature signature{};
    std::string result_type{};
    /// One for each of `signature.params`.
    std::vector<Parameter> params{};

    /// For the linkage that the source gives it.
    LinkName link_name{};
    /// What it would be under each linkage. A method has no C name.
    std::optional<LinkName> c_link_name{};
    std::optional<LinkName> cxx_link_name{};
    std::optional<std::uint32_t> virtual_slot{};
    /// From the start of the method's class to the `this` that it takes, where its vtable pointer is too.
    std::int32_t this_offset = 0;
    /// What the importer assumed or noticed, in sentences.
    std::vector<std::string> notes{};

    /// Keeps alive all that `signature` points to.
    std::shared_ptr<const void> storage{};
    /// What `signature.params` views, once it has been edited.
    std::shared_ptr<std::vector<const Type*>> edited_params{};

    /// Adds a named parameter, which is at most the one after the last.
    void insert_param(std::size_t index, Parameter text, const Type* type);
    void add_param(Parameter text, const Type* type) { insert_param(signature.named_count, std::move(text), type); }
    /// Adds an argument for the `...`.
    void add_vararg(Parameter text, const Type* type);
    void set_param_type(std::size_t index, const Type* type);
    void erase_params(std::size_t first, std::size_t end);
    /// Keeps the types of `other` alive too, so that this one may use them.
    void borrow_types(const Declaration& other);
};

/// What the declarations of one import point to.
struct TypeStorage {
    std::deque<Type> types;
    std::deque<TypeOrigin> origins;
    std::deque<std::vector<Field>> fields;
    std::deque<std::string> names;
    std::deque<std::vector<const Type*>> parameters;
    std::deque<Declaration> callbacks;
};

}  // namespace convoke

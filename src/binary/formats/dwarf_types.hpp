#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDie.h>

#include <map>
#include <set>

#include "declaration/declaration.hpp"

namespace convoke::binary {

/// Debug information that a type or a signature cannot be drawn from.
struct Unusable {};

/// Invalid for `void`.
llvm::DWARFDie type_of(const llvm::DWARFDie& die);
llvm::dwarf::SourceLanguage language_of(const llvm::DWARFDie& die);
std::string name_of(const llvm::DWARFDie& die);
/// As the source wrote it. Throws Unusable.
std::string spelling_of(const llvm::DWARFDie& type, std::uint32_t depth = 0);

/// Makes the types of one file's functions, each once, and owns them.
class DwarfTypes {
public:
    explicit DwarfTypes(const Target& target) : target_(target) {}

    /// With all that its pointers lead to. Throws Unusable.
    const Type* type_for(const llvm::DWARFDie& die);
    /// False where DWARF leaves out something that bears on how the type travels.
    [[nodiscard]] bool is_exact(const Type* type) const { return !inexact_.contains(type); }

private:
    const Type* of(const llvm::DWARFDie& die, std::uint32_t depth);
    Type make(const llvm::DWARFDie& die, std::uint32_t depth, bool& is_exact);
    Type scalar(Kind kind, std::uint32_t size, FloatFormat format = FloatFormat::none) const;
    Type floating(const llvm::DWARFDie& die, std::uint32_t size) const;
    Type base(const llvm::DWARFDie& die, std::uint32_t size);
    Type array(const llvm::DWARFDie& die, std::uint32_t depth);
    Field field(const llvm::DWARFDie& member, std::uint32_t depth);
    Type record(const llvm::DWARFDie& die, std::uint32_t size, std::uint32_t depth, bool& is_exact);

    Target target_;
    /// Null for a type that is unusable, or under way.
    std::map<const llvm::DWARFDebugInfoEntry*, const Type*> known_;
    std::set<const Type*> inexact_;
    /// Pointers wait here for what they lead to, since that may be the struct that holds them.
    std::vector<std::pair<TypeOrigin*, llvm::DWARFDie>> pointers_;
    TypeStorage storage_;
};

}  // namespace convoke::binary

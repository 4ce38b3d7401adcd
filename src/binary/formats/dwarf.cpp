#include <llvm/ADT/StringExtras.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/Decompressor.h>

#include "binary/formats/dwarf_types.hpp"
#include "binary/formats/object.hpp"
#include "declaration/prototype.hpp"

namespace convoke::binary {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;

std::optional<Convention> convention_of(const DWARFDie& function) {
    switch (toUnsigned(function.findRecursively(DW_AT_calling_convention), DW_CC_normal)) {
    case DW_CC_normal: return Convention::unspecified;
    case DW_CC_BORLAND_stdcall: return Convention::x86_stdcall;
    case DW_CC_BORLAND_msfastcall: return Convention::x86_fastcall;
    case DW_CC_BORLAND_thiscall: return Convention::x86_thiscall;
    case DW_CC_LLVM_vectorcall: return Convention::x86_vectorcall;
    case DW_CC_LLVM_Win64: return Convention::win64;
    case DW_CC_LLVM_X86_64SysV: return Convention::sysv64;
    case DW_CC_LLVM_AAPCS: return Convention::aapcs;
    case DW_CC_LLVM_AAPCS_VFP: return Convention::aapcs_vfp;
    default: return std::nullopt;
    }
}

/// Whether the declared types are those that travel. Fortran passes their addresses, and a definition in C that
/// has no prototype gets them promoted.
bool passes_declared_types(const DWARFDie& function, bool has_parameters) {
    const SourceLanguage language = language_of(function);
    // LLVM's `isC` ends the process on a number that it does not know.
    if (llvm::is_contained({DW_LANG_C, DW_LANG_C89, DW_LANG_C99, DW_LANG_C11, DW_LANG_C17, DW_LANG_ObjC}, language))
        return !has_parameters || toUnsigned(function.findRecursively(DW_AT_prototyped), 0) != 0;
    return isCPlusPlus(language) || language == DW_LANG_ObjC_plus_plus || language == DW_LANG_Rust;
}

Declaration declaration_of(const DWARFDie& die, const std::shared_ptr<DwarfTypes>& types, const Target& target) {
    Declaration function{
        .name = name_of(die), .target = target, .result_type = spelling_of(type_of(die)), .storage = types};
    Signature& signature = function.signature;
    // The copy of a function that is also inlined may list only the parameters that it uses.
    const DWARFDie origin = die.getAttributeValueAsReferencedDie(DW_AT_abstract_origin);
    std::vector<Parameter> written;
    bool is_exact = true;
    for (const DWARFDie& child : (origin ? origin : die).children()) {
        if (child.getTag() == DW_TAG_GNU_formal_parameter_pack) is_exact = false;
        if (child.getTag() == DW_TAG_unspecified_parameters) signature.is_variadic = true;
        if (child.getTag() != DW_TAG_formal_parameter) continue;
        if (!type_of(child) || function.params.size() == limits::parameters) throw Unusable{};
        function.add_param({name_of(child), spelling_of(type_of(child))}, types->type_for(type_of(child)));
        if (!child.findRecursively(DW_AT_artificial)) {
            written.push_back(function.params.back());
        } else if (function.params.size() == 1) {
            signature.kind = FunctionKind::method;
        } else {
            // Which hidden parameters a constructor has depends on its variant.
            is_exact = false;
        }
    }
    if (!passes_declared_types(origin ? origin : die, !function.params.empty())) throw Unusable{};
    signature.result = types->type_for(type_of(die));
    const std::optional<Convention> convention = convention_of(die);
    signature.convention = convention.value_or(Convention::unspecified);
    is_exact &= types->is_exact(signature.result) &&
                llvm::all_of(signature.params, [&](const Type* type) { return types->is_exact(type); });
    if (!is_exact) function.error = "its debug information leaves out something that bears on where values travel";
    if (!convention) function.error = foreign_convention;
    function.declaration = write_prototype(function, written, "");
    return function;
}

/// LLVM allocates whatever size a compressed section claims. Real ones shrink about tenfold.
bool claims_too_much(const llvm::object::SectionRef& section) {
    constexpr std::uint64_t best_ratio = 4096;
    if (!section.isCompressed()) return false;
    const llvm::object::ObjectFile& object = *section.getObject();
    auto header = llvm::object::Decompressor::create("", checked(section.getContents()), object.isLittleEndian(),
                                                     object.getBytesInAddress() == 8);
    return header ? header->getDecompressedSize() / best_ratio > section.getSize()
                  : llvm::errorToBool(header.takeError());
}

/// Line tables and assembly also describe functions, but without their types.
bool has_types(llvm::DWARFUnit& unit) {
    return llvm::any_of(unit.dies(), [](const llvm::DWARFDebugInfoEntry& entry) {
        return entry.getTag() == DW_TAG_base_type || entry.getTag() == DW_TAG_pointer_type;
    });
}

}  // namespace

class DebugInfo {
public:
    DebugInfo(const ObjectReader& reader, const Target& target) : types(std::make_shared<DwarfTypes>(target)) {
        const auto has_info = [](const llvm::object::SectionRef& section) {
            return checked(section.getName()).ends_with("debug_info");
        };
        if (llvm::none_of(reader.object().sections(), has_info) ||
            llvm::any_of(reader.object().sections(), claims_too_much))
            return;
        // Damaged debug information only means less evidence.
        const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
        context_ = llvm::DWARFContext::create(reader.object(), llvm::DWARFContext::ProcessDebugRelocations::Process,
                                              nullptr, "", ignore, ignore);
        for (const auto& unit : context_->compile_units()) {
            if (!has_types(*unit)) continue;
            for (const llvm::DWARFDebugInfoEntry& entry : unit->dies()) {
                if (entry.getTag() == DW_TAG_subprogram) add({unit.get(), &entry}, reader);
            }
        }
    }

    /// The name must agree too, since a linker folds functions of other types whose code is the same.
    [[nodiscard]] DWARFDie find(const Symbol& symbol) const {
        const llvm::StringRef name = symbol.name;
        for (const auto& [address, function] : llvm::make_range(functions_.equal_range(symbol.address))) {
            const llvm::StringRef own = function.getName(llvm::DINameKind::LinkageName);
            if (!own.empty() &&
                (name == own || name.ltrim("_@").split('@').first == own.ltrim("\1_@").split('@').first))
                return function;
        }
        return {};
    }

    std::shared_ptr<DwarfTypes> types;

private:
    void add(const DWARFDie& function, const ObjectReader& reader) {
        llvm::Expected<llvm::DWARFAddressRangesVector> ranges = function.getAddressRanges();
        if (!ranges) return llvm::consumeError(ranges.takeError());
        const bool is_relative = reader.object().isRelocatableObject() && !reader.object().isMachO();
        for (const llvm::DWARFAddressRange& range : *ranges) {
            const std::uint64_t address =
                range.LowPC + (is_relative ? reader.address_of_section(range.SectionIndex) : 0);
            functions_.emplace(reader.object().getArch() == llvm::Triple::arm ? address & ~std::uint64_t{1} : address,
                               function);
        }
    }

    std::unique_ptr<llvm::DWARFContext> context_;
    std::multimap<std::uint64_t, DWARFDie> functions_;
};

std::optional<Declaration> ObjectReader::debug_declaration(const Symbol& symbol, const Target& target) {
    std::optional<Declaration> declaration;
    try {
        guard(name_, [&] {
            if (!debug_info_) debug_info_ = std::make_shared<DebugInfo>(*this, target);
            if (const DWARFDie die = debug_info_->find(symbol))
                declaration = declaration_of(die, debug_info_->types, target);
        });
    } catch (const Unusable&) {
        return std::nullopt;
    }
    return declaration;
}

}  // namespace convoke::binary

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <fmt/format.h>

#include "declaration/keywords.hpp"
#include "import/clang/declarations.hpp"

namespace convoke {
namespace {

using clang::NamedDecl;
using clang::QualType;
using llvm::dyn_cast;

struct Keyword {
    Convention convention;
    clang::attr::Kind attribute;
    /// What Clang makes of it where it has an effect.
    clang::CallingConv effect;
};

// toolchain.cpp says why `__register` and `__clrcall` look as they do. No function here has SPIR's convention.
constexpr auto keywords = std::to_array<Keyword>({
    {Convention::x86_cdecl, clang::attr::CDecl, clang::CC_C},
    {Convention::x86_stdcall, clang::attr::StdCall, clang::CC_X86StdCall},
    {Convention::x86_fastcall, clang::attr::FastCall, clang::CC_X86FastCall},
    {Convention::x86_thiscall, clang::attr::ThisCall, clang::CC_X86ThisCall},
    {Convention::x86_vectorcall, clang::attr::VectorCall, clang::CC_X86VectorCall},
    {Convention::x86_pascal, clang::attr::Pascal, clang::CC_X86Pascal},
    {Convention::x86_register, clang::attr::M68kRTD, clang::CC_M68kRTD},
    {Convention::clrcall, clang::attr::AArch64SVEPcs, clang::CC_SpirFunction},
    {Convention::clrcall, clang::attr::IntelOclBicc, clang::CC_SpirFunction},
    {Convention::sysv64, clang::attr::SysVABI, clang::CC_X86_64SysV},
    {Convention::win64, clang::attr::MSABI, clang::CC_Win64},
    {Convention::aapcs, clang::attr::Pcs, clang::CC_AAPCS},
    {Convention::aapcs_vfp, clang::attr::Pcs, clang::CC_AAPCS_VFP},
});

/// Other compilers' attributes that change a call and that Clang ignores. `copy` takes another function's.
constexpr auto unmodelled_attributes = std::to_array<std::string_view>(
    {"sseregparm", "callee_pop_aggregate_return", "no_callee_saved_registers", "interrupt", "isr", "signal", "copy",
     "strub", "optlink", "watcall", "fortran", "syscall", "optimize(struct-return)"});

template <typename Value>
const Keyword* find_keyword(const Value& value, Value Keyword::* column) {
    const auto* found = std::ranges::find(keywords, value, column);
    return found == keywords.end() ? nullptr : found;
}

[[noreturn]] void refuse_convention(std::string_view name) {
    throw Unsupported(
        fmt::format("Convoke does not model '{}', which changes how the function is called. "
                    "`convoke targets` lists the conventions that it does.",
                    name));
}

class ConventionReader {
public:
    ConventionReader(const Unit& unit, Signature& signature) : unit_(unit), signature_(signature) {}

    void read(const NamedDecl& declaration, const clang::FunctionType& type) {
        const clang::CallingConv effect = type.getCallConv();
        const Keyword* effective = find_keyword(effect, &Keyword::effect);
        if (effective == nullptr) refuse_convention(clang::FunctionType::getNameForCallConv(effect));
        if (type.getExtInfo().getNoCallerSavedRegs()) refuse_convention("no_caller_saved_registers");
        if (declaration.hasAttr<clang::AnyX86InterruptAttr>() || declaration.hasAttr<clang::ARMInterruptAttr>() ||
            declaration.hasAttr<clang::RISCVInterruptAttr>()) {
            refuse_convention("interrupt");
        }
        if (const auto* prototype = dyn_cast<clang::FunctionProtoType>(&type)) {
            if (prototype->getAArch64SMEAttributes() != 0) refuse_convention("SME state");
            const auto has_size = [](const auto& parameter) { return parameter.hasPassObjectSize(); };
            if (prototype->hasExtParameterInfos() && llvm::any_of(prototype->getExtParameterInfos(), has_size))
                refuse_convention("pass_object_size");
        }
        signature_.regparm = static_cast<std::uint8_t>(type.getRegParmType());
        refuse_regparm_long_double(type);

        for (const clang::Decl* other : declaration.redecls()) {
            if (other == &declaration || !other->isImplicit()) read_written(*llvm::cast<NamedDecl>(other));
        }
        // The attribute's argument is not in the sugar, and a template's instance may have no sugar at all.
        const bool is_method = signature_.kind != FunctionKind::plain;
        const bool is_default = effect == clang::CC_C || effect == unit_.context().getDefaultCallingConvention(
                                                                       signature_.is_variadic, is_method);
        if (signature_.convention == Convention::unspecified ? !is_default : effect == clang::CC_AAPCS_VFP) {
            signature_.convention = effective->convention;
        }
    }

    [[nodiscard]] const pasted::CustomNotation* notation() const { return notation_; }

private:
    /// On Microsoft's target a `long double` is a `double` to the model, but not to Clang's regparm.
    void refuse_regparm_long_double(const clang::FunctionType& type) const {
        const auto* prototype = dyn_cast<clang::FunctionProtoType>(&type);
        const clang::ASTContext& context = unit_.context();
        if (signature_.regparm == 0 || prototype == nullptr || context.getTypeSize(context.LongDoubleTy) != 64) return;
        const auto is_long_double = [&](QualType param) {
            return context.hasSameUnqualifiedType(param, context.LongDoubleTy);
        };
        if (std::ranges::any_of(prototype->getParamTypes(), is_long_double)) {
            throw Unsupported("Convoke does not model a long double under regparm on this target. Use double.");
        }
    }

    void read_written(const NamedDecl& declaration) {
        const clang::FunctionTypeLoc written = written_function(declaration);
        if (const pasted::CustomNotation* found = written ? unit_.notation_at(written.getLParenLoc()) : nullptr) {
            if (notation_ != nullptr && !notation_->agrees_with(*found)) {
                throw Unsupported(
                    "its declarations give different places. Keep one, or compare them with `convoke diff`.");
            }
            if (notation_ == nullptr) notation_ = found;
        }
        for (const std::string& name :
             unit_.dropped_attributes(declaration, written ? written.getParensRange() : clang::SourceRange())) {
            if (std::ranges::count(unmodelled_attributes, name) > 0) refuse_convention(name);
            if (name.starts_with("regparm")) signature_.regparm = static_cast<std::uint8_t>(name.back() & 3);
            const Convention named = convention_with(&Keywords::keyword, "__" + name);
            if (named != Convention::unspecified && signature_.is_variadic) signature_.convention = named;
        }
        const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration);
        read_sugar(alias != nullptr ? alias->getUnderlyingType() : llvm::cast<clang::ValueDecl>(declaration).getType());
    }

    void read_sugar(QualType type) {
        while (!type.isNull() && !llvm::isa<clang::FunctionType>(type)) {
            if (const auto* alias = dyn_cast<clang::TypedefType>(type)) return read_written(*alias->getDecl());
            if (const auto* adjusted = dyn_cast<clang::AdjustedType>(type))
                return read_sugar(adjusted->getOriginalType());
            if (const auto* attributed = dyn_cast<clang::AttributedType>(type)) {
                if (const Keyword* keyword = find_keyword(attributed->getAttrKind(), &Keyword::attribute)) {
                    signature_.convention = keyword->convention;
                }
                type = attributed->getModifiedType();
                continue;
            }
            const QualType next = type->getLocallyUnqualifiedSingleStepDesugaredType();
            type = next.getTypePtr() == type.getTypePtr() ? type->getPointeeType() : next;
        }
    }

    const Unit& unit_;
    Signature& signature_;
    const pasted::CustomNotation* notation_ = nullptr;
};

}  // namespace

clang::FunctionTypeLoc written_function(const NamedDecl& declaration) {
    const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration);
    const clang::TypeSourceInfo* info = alias != nullptr
                                            ? alias->getTypeSourceInfo()
                                            : llvm::cast<clang::DeclaratorDecl>(declaration).getTypeSourceInfo();
    for (clang::TypeLoc part = info != nullptr ? info->getTypeLoc() : clang::TypeLoc(); part;
         part = part.getNextTypeLoc()) {
        if (const auto function = part.getAs<clang::FunctionTypeLoc>()) return function;
    }
    return {};
}

const pasted::CustomNotation* read_convention(const Unit& unit, const NamedDecl& declaration,
                                              const clang::FunctionType& type, Signature& signature) {
    ConventionReader reader(unit, signature);
    reader.read(declaration, type);
    return reader.notation();
}

}  // namespace convoke

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>

#include <map>

#include "common/llvm_versions.hpp"
#include "import/clang/declarations.hpp"

namespace convoke {
namespace {

class ContentsReader {
public:
    ContentsReader(Unit& unit, TypeReader& types, Contents& contents)
        : unit_(unit),
          context_(unit.context()),
          sources_(context_.getSourceManager()),
          types_(types),
          contents_(contents) {}

    void walk(const clang::DeclContext& scope) {
        for (const clang::Decl* declaration : scope.decls()) {
            if (declaration->isImplicit() || declaration->isTemplated() || declaration->isInvalidDecl()) continue;
            const auto* named = llvm::dyn_cast<clang::NamedDecl>(declaration);
            const bool has_name = named != nullptr && named->getIdentifier() != nullptr;
            if (has_name && is_hidden(named->getName(), named->getLocation())) {
                // A library's private struct may still declare public constants.
                if (!llvm::isa<clang::EnumDecl>(named)) continue;
            } else if (has_name) {
                visit(*named);
            }
            if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::TagDecl>(declaration))
                walk(*llvm::cast<clang::DeclContext>(declaration));
        }
    }

    void add_macros() {
        for (auto& [macro, location, expression] : parse_macros(unit_.sema())) {
            if (expression != nullptr) add_constant(macro.name, location, *expression);
            contents_.macros.push_back(std::move(macro));
        }
    }

private:
    /// The C++ library is mostly templates, and reserved names are nobody's interface.
    [[nodiscard]] bool is_hidden(llvm::StringRef name, clang::SourceLocation location) const {
        return (name.starts_with("__") || name == "std") &&
               (location.isInvalid() || sources_.isInSystemHeader(location));
    }

    void visit(const clang::NamedDecl& declaration) {
        if (declaration.getAccess() == clang::AS_private) return;
        const clang::SourceLocation location = declaration.getLocation();
        const auto name = [&] {
            return context_.getLangOpts().CPlusPlus ? full_name(declaration) : declaration.getNameAsString();
        };
        if (const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(&declaration)) {
            const clang::QualType type = context_.getTypeDeclType(static_cast<const clang::TypeDecl*>(alias));
            if (type->isRecordType() && !sources_.isInSystemHeader(location)) unit_.complete(type);
            add(Item::Sort::type, name(), location, type);
        } else if (const auto* tag = llvm::dyn_cast<clang::TagDecl>(&declaration)) {
            if (tag == tag->getDefinition() || (tag->getDefinition() == nullptr && tag->isFirstDecl()))
                add(Item::Sort::type, name(), location, llvm_versions::tag_type(*tag));
        } else if (const auto* enumerator = llvm::dyn_cast<clang::EnumConstantDecl>(&declaration)) {
            const clang::QualType type =
                llvm_versions::tag_type(*llvm::cast<clang::EnumDecl>(enumerator->getDeclContext()));
            add(Item::Sort::constant, name(), location, type, bytes_of(enumerator->getInitVal(), type));
        } else if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
                   variable != nullptr && variable->isFirstDecl()) {
            const clang::QualType type = variable->getMostRecentDecl()->getType();
            const clang::Expr* value = variable->getAnyInitializer();
            const bool is_fixed = value != nullptr && type.isConstant(context_) && !type.isVolatileQualified();
            if (is_fixed && add_constant(name(), location, *value)) return;
            add(Item::Sort::variable, name(), location, type,
                variable->isExternallyVisible() ? symbols_.getName(variable->getMostRecentDecl()) : "");
        }
    }

    [[nodiscard]] std::string bytes_of(const llvm::APSInt& number, clang::QualType type) const {
        const auto bits = static_cast<unsigned>(context_.getTypeSize(type));
        std::string bytes(bits / 8, '\0');
        llvm::StoreIntToMemory(number.extOrTrunc(bits), reinterpret_cast<std::uint8_t*>(bytes.data()), bits / 8);
        return bytes;
    }

    bool add_text(const std::string& name, clang::SourceLocation location, const clang::StringLiteral& text) {
        const clang::QualType letter = context_.getBaseElementType(text.getType());
        const clang::QualType type = context_.getStringLiteralArrayType(letter.getUnqualifiedType(), text.getLength());
        add(Item::Sort::constant, name, location, type,
            text.getBytes().str() + std::string(text.getCharByteWidth(), '\0'));
        return true;
    }

    /// False unless the value is a number, a text, or a pointer that is only a number.
    bool add_constant(const std::string& name, clang::SourceLocation location, const clang::Expr& expression) {
        if (expression.isValueDependent() || expression.containsErrors()) return false;
        if (const auto* text = llvm::dyn_cast<clang::StringLiteral>(expression.IgnoreParenImpCasts()))
            return add_text(name, location, *text);
        const clang::QualType type = expression.getType();
        clang::Expr::EvalResult result;
        if (!type->isScalarType() || !expression.EvaluateAsRValue(result, context_, true) || result.HasSideEffects)
            return false;

        const clang::APValue& value = result.Val;
        llvm::APSInt bits;
        if (value.isFloat()) {
            bits = llvm::APSInt(value.getFloat().bitcastToAPInt());
        } else if (!value.toIntegralConstant(bits, type, context_)) {
            const auto* base = value.isLValue() && value.getLValueOffset().isZero() && type->isPointerType()
                                   ? value.getLValueBase().dyn_cast<const clang::Expr*>()
                                   : nullptr;
            const auto* text = llvm::dyn_cast_or_null<clang::StringLiteral>(base);
            return text != nullptr && add_text(name, location, *text);
        }
        add(Item::Sort::constant, name, location, type, bytes_of(bits, type));
        return true;
    }

    /// A later one takes the place of an earlier: a macro hides an enumerator, and a typedef a tag.
    void add(Item::Sort sort, const std::string& name, clang::SourceLocation location, clang::QualType type,
             std::string value = {}) {
        if (type->isReferenceType() || type->isUndeducedType() || location.isInvalid()) return;
        const clang::SourceLocation place = sources_.getExpansionLoc(location);
        const clang::PresumedLoc presumed = sources_.getPresumedLoc(place);
        if (presumed.isInvalid() || sources_.isWrittenInBuiltinFile(place)) return;
        if (const clang::IncompleteArrayType* open = context_.getAsIncompleteArrayType(type))
            type = context_.getConstantArrayType(open->getElementType(), llvm::APInt(32, 0), nullptr,
                                                 clang::ArraySizeModifier::Normal, 0);

        const auto [known, is_new] = places_.try_emplace({sort, name}, contents_.items.size());
        if (is_new) contents_.items.emplace_back();
        contents_.items[known->second] = {.sort = sort,
                                          .name = name,
                                          .file = presumed.getFilename(),
                                          .line = presumed.getLine(),
                                          .is_own = sources_.isWrittenInMainFile(place),
                                          .is_system = sources_.isInSystemHeader(place),
                                          .pointer = types_.read(context_.getPointerType(type)),
                                          .value = std::move(value)};
    }

    Unit& unit_;
    clang::ASTContext& context_;
    const clang::SourceManager& sources_;
    TypeReader& types_;
    Contents& contents_;
    clang::ASTNameGenerator symbols_{context_};
    std::map<std::pair<Item::Sort, std::string>, std::size_t> places_;
};

}  // namespace

void read_contents(Unit& unit, TypeReader& types, Contents& contents) {
    ContentsReader reader(unit, types, contents);
    reader.walk(*unit.context().getTranslationUnitDecl());
    reader.add_macros();
}

}  // namespace convoke

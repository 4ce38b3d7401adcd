#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

#include "common/input_error.hpp"
#include "common/suggest.hpp"
#include "import/clang/declarations.hpp"
#include "import/contents.hpp"

namespace convoke {
namespace {

using clang::Decl;
using clang::FunctionDecl;
using llvm::dyn_cast;
using llvm::isa;

enum class Sort : std::uint8_t {
    function,
    /// Taken only by name: a function type, or what a template made without being asked to.
    on_request,
    pattern,
};

struct Candidate {
    const clang::NamedDecl* declaration;
    Sort sort;
    /// The source itself declares it, not a header.
    bool is_own;
};

class Collector {
public:
    std::vector<Candidate> candidates;

    explicit Collector(const clang::ASTContext& context) : sources_(context.getSourceManager()) {
        walk(*context.getTranslationUnitDecl(), Sort::function, std::nullopt);
    }

private:
    [[nodiscard]] bool is_own(clang::SourceLocation location) const {
        return sources_.isWrittenInMainFile(sources_.getExpansionLoc(location));
    }

    /// Clang's own headers build some intrinsics from private parts, which no other compiler has.
    [[nodiscard]] bool is_intrinsic_helper(const FunctionDecl& function) const {
        return function.getIdentifier() != nullptr && function.getName().ends_with("_internal") &&
               sources_.isInSystemHeader(function.getLocation()) &&
               sources_.getFilename(function.getLocation()).ends_with("intrin.h");
    }

    /// The members of an instantiation are written in the template, so `own` speaks for them.
    void walk(const clang::DeclContext& scope, Sort sort, std::optional<bool> own) {
        for (const Decl* declaration : scope.decls()) {
            if (const auto* friendship = dyn_cast<clang::FriendDecl>(declaration)) {
                declaration = llvm::dyn_cast_or_null<FunctionDecl>(friendship->getFriendDecl());
            }
            if (declaration != nullptr && !declaration->isImplicit()) visit(*declaration, sort, own);
        }
    }

    void visit(const Decl& declaration, Sort sort, std::optional<bool> own) {
        const bool here = own.value_or(is_own(declaration.getLocation()));
        if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
            add(*function, function->isTemplated() ? Sort::pattern : sort, here);
        } else if (const auto* functions = dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
            add(*functions->getTemplatedDecl(), Sort::pattern, here);
            for (const FunctionDecl* instance : functions->specializations()) {
                const clang::TemplateSpecializationKind kind = instance->getTemplateSpecializationKind();
                if (kind == clang::TSK_ExplicitSpecialization || kind == clang::TSK_Undeclared) continue;
                add(*instance, kind == clang::TSK_ImplicitInstantiation ? Sort::on_request : sort,
                    is_own(instance->getPointOfInstantiation()));
            }
        } else if (const auto* classes = dyn_cast<clang::ClassTemplateDecl>(&declaration)) {
            if (!classes->isThisDeclarationADefinition()) return;
            walk(*classes->getTemplatedDecl(), Sort::pattern, here);
            for (const auto* instance : classes->specializations()) {
                if (!instance->isExplicitInstantiationOrSpecialization()) walk(*instance, Sort::on_request, false);
            }
        } else if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration)) {
            if (instance->hasDefinition()) walk(*instance->getDefinition(), sort, here);
        } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::RecordDecl>(declaration)) {
            walk(*llvm::cast<clang::DeclContext>(&declaration), sort, own);
        } else if (isa<clang::TypedefNameDecl, clang::VarDecl, clang::FieldDecl>(declaration)) {
            const auto& named = llvm::cast<clang::NamedDecl>(declaration);
            if (!named.isTemplated() && !function_type_of(named).isNull())
                candidates.push_back({&named, Sort::on_request, here});
        }
    }

    void add(const FunctionDecl& function, Sort sort, bool own) {
        if (function.isDeleted() || function.isConsteval() || function.isIneligibleOrNotSelected() ||
            isa<clang::CXXDeductionGuideDecl>(function)) {
            return;
        }
        if (function.getIdentifier() != nullptr && std::string_view(function.getName()) == varargs_carrier) return;
        candidates.push_back({&function, is_intrinsic_helper(function) ? Sort::on_request : sort, own});
    }

    const clang::SourceManager& sources_;
};

std::string without_spaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

std::string without_template_arguments(std::string_view name) {
    std::string plain;
    int depth = 0;
    for (const char c : name) {
        if (plain.ends_with("operator")) return plain.append(name.substr(name.rfind("operator") + 8));
        if (c == '<') ++depth;
        if (depth == 0) plain += c;
        if (c == '>') --depth;
    }
    return plain;
}

std::string template_advice(std::string_view name) {
    return fmt::format(
        "'{}' is a template, which has no signature until it is instantiated. Add a line such as "
        "`template int f<int>(int);` or `template struct Box<int>;`.",
        name);
}

class Picker {
public:
    explicit Picker(const Unit& unit) : unit_(unit), candidates_(Collector(unit.context()).candidates) {}

    std::vector<Declared> pick(const Selection& selection) {
        for (const std::string& name : selection.names) require(name);
        for (const Candidate& candidate : candidates_) {
            if (candidate.sort == Sort::function && (selection.all || (selection.names.empty() && candidate.is_own))) {
                picked_.insert(candidate.declaration->getCanonicalDecl());
            }
        }
        // The source's own declaration has the parameter names that its reader expects.
        llvm::DenseSet<const Decl*> own;
        for (const Candidate& candidate : candidates_) {
            if (candidate.is_own) own.insert(candidate.declaration->getCanonicalDecl());
        }
        std::vector<Declared> result;
        for (const Candidate& candidate : candidates_) {
            const Decl* canonical = candidate.declaration->getCanonicalDecl();
            if (selection.contents != nullptr && candidate.sort != Sort::function)
                selection.contents->on_request.push_back(full_name(*candidate.declaration));
            if ((candidate.is_own || !own.contains(canonical)) && picked_.erase(canonical)) {
                result.push_back({candidate.declaration, full_name(*candidate.declaration), candidate.is_own});
            }
        }
        if (result.empty() && selection.contents == nullptr) throw InputError(why_nothing());
        return result;
    }

private:
    /// The best sort that has the name. Only that sort is picked.
    std::optional<Sort> find(std::string_view name) {
        std::vector<Candidate> found;
        for (const Candidate& candidate : candidates_) {
            const clang::IdentifierInfo* identifier = candidate.declaration->getIdentifier();
            if (identifier != nullptr && name.find(identifier->getName()) == name.npos) continue;
            if (is_name_of(name, full_name(*candidate.declaration))) found.push_back(candidate);
        }
        if (found.empty()) return std::nullopt;
        const Sort best = std::ranges::min(found, {}, &Candidate::sort).sort;
        for (const Candidate& candidate : found) {
            if (candidate.sort == best) picked_.insert(candidate.declaration->getCanonicalDecl());
        }
        return best;
    }

    void require(const std::string& name) {
        std::optional<Sort> sort = find(name);
        // `CreateFile` is `CreateFileA` to whoever includes the header.
        if (!sort) sort = find(unit_.alias_of(name));
        if (sort == Sort::pattern) throw InputError(template_advice(name));
        if (sort) return;

        for (const std::string& inner : unit_.macro_names(name)) {
            if (find(inner) != Sort::function) continue;
            throw InputError(fmt::format("'{}' is a macro, not a function. It calls {}: try {}.", name, inner,
                                         setting_name(Setting::function, inner)));
        }
        std::vector<std::string> known;
        known.reserve(candidates_.size());
        for (const Candidate& candidate : candidates_) {
            known.push_back(name.find("::") == name.npos ? candidate.declaration->getNameAsString()
                                                         : full_name(*candidate.declaration));
        }
        throw InputError(
            fmt::format("the source declares no function '{}'.{} `convoke explain {}` shows every function.", name,
                        did_you_mean(name, known), setting_name(Setting::all_functions)));
    }

    [[nodiscard]] std::string why_nothing() const {
        const auto own = std::ranges::find_if(candidates_, &Candidate::is_own);
        if (own != candidates_.end()) {
            const std::string name = full_name(*own->declaration);
            if (own->sort == Sort::pattern) return template_advice(name);
            return fmt::format("the source declares no function. For the function type '{}', add {}.", name,
                               setting_name(Setting::function, name));
        }
        if (!candidates_.empty()) {
            return "the source itself declares no function. Pick one from its headers with " +
                   setting_usage(Setting::function) + ", or take them all with " +
                   setting_name(Setting::all_functions) + ".";
        }
        return "the source declares no function. Give a prototype, such as 'int f(int a, double b)', or a header's "
               "path.";
    }

    const Unit& unit_;
    std::vector<Candidate> candidates_;
    llvm::DenseSet<const Decl*> picked_;
};

}  // namespace

std::string full_name(const clang::NamedDecl& declaration) {
    clang::PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    policy.SuppressUnwrittenScope = true;
    policy.SuppressTemplateArgsInCXXConstructors = true;
    std::string name;
    llvm::raw_string_ostream stream(name);
    declaration.getNameForDiagnostic(stream, policy, true);
    return name;
}

/// `m`, `K::m` and `ns::K::m` all name `ns::K<int>::m`; `::m` names only the global one.
bool is_name_of(std::string_view wanted, const std::string& qualified) {
    const std::string full = "::" + without_spaces(qualified);
    const std::string suffix = without_spaces(std::string(wanted));
    const auto fits = [&](std::string_view name) {
        return suffix.starts_with("::") ? name == suffix : name.ends_with("::" + suffix);
    };
    return fits(full) || (full.find('<') != full.npos && fits(without_template_arguments(full)));
}

clang::QualType function_type_of(const clang::NamedDecl& declaration) {
    const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration);
    const clang::QualType type =
        alias != nullptr ? alias->getUnderlyingType() : llvm::cast<clang::ValueDecl>(declaration).getType();
    const clang::QualType pointee = type->getPointeeType();
    const clang::QualType function = pointee.isNull() ? type : pointee;
    return function->isFunctionType() && !type->isMemberPointerType() ? function : clang::QualType();
}

std::vector<Declared> select_declarations(const Unit& unit, const Selection& selection) {
    return Picker(unit).pick(selection);
}

}  // namespace convoke

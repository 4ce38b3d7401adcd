#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "common/input_error.hpp"
#include "declaration/keywords.hpp"
#include "declaration/prototype.hpp"
#include "import/clang/declarations.hpp"
#include "import/clang/types.hpp"
#include "import/target_flags.hpp"
#include "lower/custom.hpp"

namespace convoke {
namespace {

using clang::ASTContext;
using clang::FunctionDecl;
using clang::NamedDecl;
using clang::QualType;
using llvm::dyn_cast;

/// C's default argument promotions.
QualType promoted(QualType type, const ASTContext& context) {
    // A typedef to Clang, but to GCC a type of its own.
    if (const auto* alias = type->getAs<clang::TypedefType>();
        alias != nullptr && alias->getDecl()->getName() == "_Float32")
        return type;
    if (context.isPromotableIntegerType(type)) return context.getPromotedIntegerType(type);
    if (type->isSpecificBuiltinType(clang::BuiltinType::Float) || type->isHalfType()) return context.DoubleTy;
    return type->isNullPtrType() ? context.VoidPtrTy : type;
}

FunctionKind kind_of(const clang::CXXMethodDecl* method) {
    if (method == nullptr || !method->isImplicitObjectMemberFunction()) return FunctionKind::plain;
    if (llvm::isa<clang::CXXConstructorDecl>(method)) return FunctionKind::constructor;
    return llvm::isa<clang::CXXDestructorDecl>(method) ? FunctionKind::destructor : FunctionKind::method;
}

class FunctionReader {
public:
    FunctionReader(Unit& unit, const Source& source, const Target& target)
        : unit_(unit),
          context_(unit.context()),
          source_(source),
          target_(target),
          register_limit_(source, target),
          types_(unit, target, *storage_),
          mangler_(context_.createMangleContext()) {
        for (const NamedDecl* found :
             context_.getTranslationUnitDecl()->lookup(&context_.Idents.get(varargs_carrier))) {
            varargs_ = dyn_cast<FunctionDecl>(found);
        }
        if (varargs_ != nullptr && varargs_->isVariadic()) {
            throw InputError(setting_name(Setting::varargs) +
                             " takes the types that one call passes for the `...`, such as 'int, double'.");
        }
    }

    Declaration read(const Declared& declared) {
        Declaration function{.name = declared.name, .target = target_, .is_own = declared.is_own, .storage = storage_};
        locate(function, *declared.declaration);
        try {
            fill(function, *declared.declaration);
        } catch (const Unsupported& reason) {
            function.error = reason.what();
            function.signature = {};
            function.params.clear();
        }
        return function;
    }

    void finish(Contents* contents) {
        if (contents != nullptr) {
            contents->storage = storage_;
            read_contents(unit_, types_, *contents);
        }
        types_.read_pointees([this](QualType pointer) {
            const auto* alias = pointer->getAs<clang::TypedefType>();
            return read_callback(alias != nullptr ? *alias->getDecl()
                                                  : *context_.buildImplicitTypedef(pointer, "callback"));
        });
    }

private:
    struct Argument {
        Parameter text;
        QualType type;
        const clang::ParmVarDecl* declaration = nullptr;
    };

    struct Storage : TypeStorage {
        std::deque<pasted::OwnedPlaces> places;
    };

    void locate(Declaration& function, const NamedDecl& declaration) const {
        const clang::SourceManager& sources = context_.getSourceManager();
        if (const clang::PresumedLoc place = sources.getPresumedLoc(declaration.getLocation()); place.isValid()) {
            function.position = unit_.position_of(declaration);
            if (!source_.path.empty() || !function.is_own) function.file = place.getFilename();
            function.line = place.getLine();
            function.is_system = sources.isInSystemHeader(declaration.getLocation());
        }
        for (const clang::Decl* part = &declaration; part != nullptr && function.is_public;
             part = dyn_cast<clang::RecordDecl>(part->getDeclContext())) {
            function.is_public = part->getAccess() != clang::AS_private;
        }
        const auto* latest = dyn_cast<FunctionDecl>(declaration.getMostRecentDecl());
        function.needs_symbol = latest != nullptr && latest->isExternallyVisible() && !latest->isInlined() &&
                                !latest->isWeak() && !latest->getCanonicalDecl()->isPureVirtual() &&
                                latest->getBuiltinID() == 0;
    }

    void fill(Declaration& function, const NamedDecl& declaration) {
        const auto* real = dyn_cast<FunctionDecl>(&declaration);
        const auto* method = dyn_cast<clang::CXXMethodDecl>(&declaration);
        const auto* type = function_type_of(declaration)->castAs<clang::FunctionType>();
        // `int f();` may have its prototype in a later declaration.
        if (real != nullptr && llvm::isa<clang::FunctionNoProtoType>(type) && real != real->getMostRecentDecl()) {
            return fill(function, *real->getMostRecentDecl());
        }
        const auto* prototype = dyn_cast<clang::FunctionProtoType>(type);
        // So may `auto f();` have its result type.
        const QualType result = real != nullptr ? real->getMostRecentDecl()->getReturnType() : type->getReturnType();

        Signature& signature = function.signature;
        signature.kind = kind_of(method);
        signature.is_variadic = prototype != nullptr && prototype->isVariadic();
        if (real == nullptr || !(real->isMain() || real->isMSVCRTEntryPoint()))
            signature.default_convention = source_.default_convention;
        std::vector<Argument> arguments = named_arguments(declaration, prototype);
        function.result_type =
            spell(type->getReturnType()->isUndeducedType() ? result : type->getReturnType(), context_);
        function.is_cxx = context_.getLangOpts().CPlusPlus;
        if (method != nullptr) qualify(function, *method);
        function.declaration = prototype_text(function, arguments);
        const pasted::CustomNotation* notation = read_convention(unit_, declaration, *type, signature);
        if (notation != nullptr) restore_names(function, arguments);
        function.has_prototype = signature.has_prototype = prototype != nullptr || notation != nullptr;
        function.declaration = prototype_text(function, arguments, notation);
        if (!signature.has_prototype) add_variadic_arguments(arguments);
        if (!signature.has_prototype && arguments.empty()) {
            function.notes.push_back(fmt::format(
                "In C, `()` leaves the parameters open; this is a call with none. Write them out, write `(void)`, or "
                "give a call's with {}.",
                setting_name(Setting::varargs)));
        }

        if (signature.kind != FunctionKind::plain) add_hidden_arguments(arguments, *method);
        signature.named_count = static_cast<std::uint32_t>(arguments.size());
        if (signature.is_variadic) add_variadic_arguments(arguments);
        set_types(function, result, arguments);
        require_registers(declaration, signature);
        if (real != nullptr) add_link_names(function, *real, *mangler_, unit_);
        const bool has_stand_in = method != nullptr && is_stand_in(*method->getParent());
        if (notation != nullptr) apply_notation(function, *notation, storage_->places.emplace_back(), has_stand_in);
        refuse_borrowed_int128(function);
        if (has_stand_in && !is_custom(signature.convention)) {
            function.virtual_slot.reset();
            function.notes.push_back(
                fmt::format("The source does not show '{}', so it is taken for a class. If it is a namespace, or the "
                            "method is static, write `static` first.",
                            method->getParent()->getNameAsString()));
        }
    }

    void require_registers(const NamedDecl& declaration, const Signature& signature) const {
        RegisterLimit limit = register_limit_;
        const std::string options = unit_.target_options(declaration);
        for (const llvm::StringRef option : llvm::split(options, ',')) {
            if (!option.empty()) limit.apply(option.str());
        }
        if (const std::string option = limit.obstacle(signature); !option.empty()) {
            throw Unsupported(fmt::format(
                "with -m{0} or target(\"{0}\") there are no registers for its floats or vectors, and Convoke "
                "does not model where they go then. Enable the registers, or pass pointers.",
                option));
        }
    }

    /// Undoes what made a decompiler's names fit for Clang.
    static void restore_names(Declaration& function, std::vector<Argument>& arguments) {
        function.name = without_structor_marks(std::move(function.name));
        for (Argument& argument : arguments) {
            if (argument.text.name == pasted::explicit_this) argument.text.name = "this";
        }
    }

    /// A pointer's type does not show a custom convention, so such a parameter needs a type of its own.
    const Type* with_own_callback(const Type* pointer, const clang::ParmVarDecl* parameter) {
        const clang::FunctionTypeLoc written =
            parameter != nullptr ? written_function(*parameter) : clang::FunctionTypeLoc();
        if (!written || unit_.notation_at(written.getLParenLoc()) == nullptr || function_type_of(*parameter).isNull()) {
            return pointer;
        }
        TypeOrigin& origin = storage_->origins.emplace_back(*pointer->origin);
        origin.callback = read_callback(*parameter);
        Type& own = storage_->types.emplace_back(*pointer);
        own.origin = &origin;
        return &own;
    }

    const Declaration* read_callback(const NamedDecl& declaration) {
        Declaration callback = read({&declaration, declaration.getNameAsString()});
        callback.storage.reset();
        return &storage_->callbacks.emplace_back(std::move(callback));
    }

    std::vector<Argument> named_arguments(const NamedDecl& declaration,
                                          const clang::FunctionProtoType* prototype) const {
        if (prototype == nullptr) return {};
        llvm::ArrayRef<clang::ParmVarDecl*> written;
        if (const auto* real = dyn_cast<FunctionDecl>(&declaration)) {
            written = real->parameters();
        } else if (const clang::FunctionTypeLoc function = written_function(declaration)) {
            written = function.getParams();
        }
        std::vector<Argument> arguments;
        for (const auto [index, type] : llvm::enumerate(prototype->param_types())) {
            const clang::ParmVarDecl* parameter = index < written.size() ? written[index] : nullptr;
            Parameter text{.type = spell(type, context_)};
            if (parameter != nullptr) {
                text.name = parameter->getName();
                // `va_list` says more than what it decays to; `int[4]` would mislead.
                const bool is_typedef = parameter->getOriginalType()->getAs<clang::TypedefType>() != nullptr;
                if (!parameter->isKNRPromoted())
                    text.type = spell(is_typedef ? parameter->getOriginalType() : parameter->getType(), context_);
            }
            arguments.push_back({std::move(text), type, parameter});
        }
        return arguments;
    }

    static std::string prototype_text(const Declaration& function, const std::vector<Argument>& arguments,
                                      const pasted::CustomNotation* notation = nullptr) {
        std::vector<Parameter> shown;
        const std::string_view keyword = written_keyword(function.signature.convention);
        if (notation == nullptr) {
            for (const Argument& argument : arguments) shown.push_back(argument.text);
            return write_prototype(function, shown, keyword);
        }
        for (const auto& parameter : notation->params) shown.push_back({.type = parameter.text});
        Declaration noted = function;
        noted.name = name_in_notation(function.name, *notation);
        if (noted.specifier == "static ") noted.specifier = {};
        return write_prototype(noted, shown, keyword);
    }

    static void qualify(Declaration& function, const clang::CXXMethodDecl& method) {
        function.specifier = method.isStatic() ? "static " : method.isVirtual() ? "virtual " : "";
        function.qualifiers = method.isConst() ? " const" : "";
        if (method.getRefQualifier() != clang::RQ_None)
            function.qualifiers += method.getRefQualifier() == clang::RQ_LValue ? " &" : " &&";
    }

    void add_hidden_arguments(std::vector<Argument>& arguments, const clang::CXXMethodDecl& method) const {
        // Microsoft has one constructor for a whole object and for a base; this flag says which is meant.
        if (target_.cxx_abi == CxxAbi::microsoft && llvm::isa<clang::CXXConstructorDecl>(method) &&
            method.getParent()->getNumVBases() > 0) {
            arguments.insert(method.isVariadic() ? arguments.begin() : arguments.end(),
                             {{"is_most_derived", "int"}, context_.IntTy});
        }
        arguments.insert(arguments.begin(), {{"this", spell(method.getThisType(), context_)}, method.getThisType()});
    }

    void add_variadic_arguments(std::vector<Argument>& arguments) {
        if (varargs_ == nullptr) return;
        for (const clang::ParmVarDecl* parameter : varargs_->parameters().drop_front()) {
            const QualType written = parameter->getType().getNonReferenceType().getUnqualifiedType();
            const QualType type = promoted(written, context_);
            Parameter text{parameter->getName().str(), spell(type, context_)};
            if (!context_.hasSameType(type, written)) {
                text.promoted_from = spell(written, context_);
                text.unpromoted = types_.read(written);
            }
            arguments.push_back({std::move(text), type});
        }
    }

    void set_types(Declaration& function, QualType result, std::vector<Argument>& arguments) {
        if (arguments.size() > limits::parameters) {
            throw Unsupported(fmt::format("{} parameters are past the limit of {}. Pass them in a struct or an array.",
                                          arguments.size(), limits::parameters));
        }
        function.signature.result = types_.read(result);
        std::vector<const Type*>& types = storage_->parameters.emplace_back();
        std::uint64_t total = 0;
        for (auto& [text, type, declaration] : arguments) {
            const clang::RecordDecl* record = type->getAsRecordDecl();
            if (record != nullptr && record->hasAttr<clang::TransparentUnionAttr>()) {
                type = record->field_begin()->getType();
                function.notes.push_back(
                    fmt::format("'{}' is a transparent union, so it travels as its first member, '{}'.", text.type,
                                spell(type, context_)));
            }
            types.push_back(with_own_callback(types_.read(type), declaration));
            total += types.back()->size;
            function.params.push_back(std::move(text));
        }
        if (total > limits::bytes) {
            throw Unsupported(
                fmt::format("the arguments are past the limit of {} bytes. Pass pointers to them.", limits::bytes));
        }
        function.signature.params = types;
    }

    Unit& unit_;
    ASTContext& context_;
    const Source& source_;
    Target target_;
    RegisterLimit register_limit_;
    std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
    TypeReader types_;
    std::unique_ptr<clang::MangleContext> mangler_;
    const FunctionDecl* varargs_ = nullptr;
};

}  // namespace

std::vector<Declaration> read_functions(Unit& unit, const Source& source, const Selection& selection,
                                        const Target& target) {
    const std::vector<Declared> selected = select_declarations(unit, selection);
    FunctionReader reader(unit, source, target);
    std::vector<Declaration> functions;
    functions.reserve(selected.size());
    for (const Declared& declared : selected) functions.push_back(reader.read(declared));
    reader.finish(selection.contents);
    return functions;
}

}  // namespace convoke

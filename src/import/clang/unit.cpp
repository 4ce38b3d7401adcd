#include "import/clang/unit.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include <cstring>
#include <map>

#include "common/crash_guard.hpp"
#include "common/input_error.hpp"
#include "common/llvm_versions.hpp"
#include "import/clang/layout.hpp"
#include "import/clang/preprocessing.hpp"
#include "import/toolchain.hpp"

#include CONVOKE_CLANG_INVOCATION_HEADER

namespace convoke {
namespace {

using clang::SourceLocation;
using clang::SourceManager;

constexpr unsigned errors_shown = 3;
/// After so many errors, the rest of the source is not read.
constexpr unsigned errors_endured = 200;
/// Counted after macros have expanded.
constexpr std::uint32_t max_tokens = 1U << 24;

std::optional<std::uint32_t> offset_in_source(const SourceManager& sources, SourceLocation location) {
    auto place = sources.getDecomposedExpansionLoc(location);
    while (place.first.isValid() && place.first != sources.getMainFileID())
        place = sources.getDecomposedIncludedLoc(place.first);
    return place.first.isValid() ? std::optional(place.second) : std::nullopt;
}

/// Keeps junk and runaway macros from taking long.
void limit_reading(clang::Preprocessor& preprocessor, const Complaints& complaints) {
    preprocessor.setPreprocessToken(true);
    preprocessor.setTokenWatcher([&, tokens = 0U, has_stopped = false](const clang::Token&) mutable {
        // Clang has no way to stop in the middle of a macro.
        if (++tokens > max_tokens) {
            exit_saying(2,
                        "convoke: the source is past the limit of 16,777,216 tokens once its macros are expanded. Give "
                        "only the declarations that you need.\n");
        }
        if (complaints.count <= errors_endured || has_stopped) return;
        auto* lexer = static_cast<clang::Lexer*>(preprocessor.getCurrentLexer());
        has_stopped = lexer != nullptr && lexer->getFileID() == preprocessor.getSourceManager().getMainFileID();
        if (has_stopped) lexer->seek(static_cast<unsigned>(lexer->getBuffer().size()), false);
    });
}

/// Where the declaration around `location` starts. Clang keeps no range that holds all its attributes.
const char* statement_start(const SourceManager& sources, SourceLocation location) {
    const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
    const llvm::StringRef before = sources.getBufferData(file).take_front(offset);
    return before.data() + (before.find_last_of(";{}") + 1);
}

/// Starts the name of a dropped `target` attribute, before its options.
constexpr std::string_view target_mark = "target:";

struct DroppedAttribute {
    SourceLocation location;
    std::string name;
};

/// Keeps errors, and takes note of the conventions that Clang drops or rejects: whether one is
/// allowed depends on the selected compiler, and is for lowering to say.
class Listener : public clang::DiagnosticConsumer {
public:
    Complaints complaints;
    /// Why no reading of this source can be trusted.
    std::string refusal;
    /// The latest one that Clang has ignored.
    SourceLocation gcc_struct;
    std::multimap<const char*, DroppedAttribute> dropped;

    void BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor* preprocessor) override {
        printer_.BeginSourceFile(language, preprocessor);
    }

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
        if (level != clang::DiagnosticsEngine::Note) {
            const bool is_error = !note_dropped(diagnostic) && level >= clang::DiagnosticsEngine::Error;
            if (is_error) count(diagnostic);
            is_showing_ = is_error && complaints.count <= errors_shown;
        }
        if (is_showing_) printer_.HandleDiagnostic(std::min(level, clang::DiagnosticsEngine::Error), diagnostic);
    }

private:
    static clang::DiagnosticOptions printer_options() {
        clang::DiagnosticOptions options;
        options.ShowOptionNames = false;
        options.ShowPresumedLoc = true;
        return options;
    }

    /// Without a namespace or underscores.
    static std::string attribute_name(const clang::Diagnostic& diagnostic) {
        llvm::SmallString<128> message;
        diagnostic.FormatDiagnostic(message);
        const llvm::StringRef quoted = message.str().split('\'').second.split('\'').first;
        if (quoted.empty() && diagnostic.getArgKind(0) == clang::DiagnosticsEngine::ak_std_string)
            return diagnostic.getArgStdStr(0);
        return quoted.substr(quoted.rfind(':') + 1).trim('_').str();
    }

    /// The text from the diagnostic's place to the next closing parenthesis.
    static llvm::StringRef written_arguments(const clang::Diagnostic& diagnostic) {
        const char* start = diagnostic.getSourceManager().getCharacterData(diagnostic.getLocation());
        return {start, std::strcspn(start, ")")};
    }

    void count(const clang::Diagnostic& diagnostic) {
        if (diagnostic.getID() == clang::diag::err_pp_file_not_found) {
            complaints.missing_header = diagnostic.getArgStdStr(0);
        }
        if (complaints.count++ > 0 || diagnostic.getLocation().isInvalid()) return;
        // A header that the prelude asks for in vain explains more than any error in the source.
        complaints.first_offset = offset_in_source(diagnostic.getSourceManager(), diagnostic.getLocation())
                                      .value_or(complaints.missing_header.empty() ? 0 : UINT_MAX);
    }

    bool note_dropped(const clang::Diagnostic& diagnostic) {
        std::string name;
        const bool is_unknown = diagnostic.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(
                                    diagnostic.getID()) == "unknown-attributes";
        switch (is_unknown ? static_cast<unsigned>(clang::diag::warn_unknown_attribute_ignored) : diagnostic.getID()) {
        case clang::diag::warn_cconv_unsupported:
            // For any other reason, the attribute stays in the type's sugar.
            if (diagnostic.getArgSInt(1) !=
                static_cast<int>(clang::Sema::CallingConventionIgnoredReason::VariadicFunction)) {
                return false;
            }
            [[fallthrough]];
        case clang::diag::err_cconv_varargs:
        case clang::diag::warn_unhandled_ms_attribute_ignored:
        case clang::diag::warn_unknown_attribute_ignored: name = attribute_name(diagnostic); break;
        case clang::diag::warn_unsupported_target_attribute:
            // Clang drops all of the attribute's options for one that it does not know.
            name = std::string(target_mark) + written_arguments(diagnostic).str();
            break;
        case clang::diag::err_attribute_regparm_wrong_platform: {
            const SourceManager& sources = diagnostic.getSourceManager();
            name = std::string("regparm") + *sources.getCharacterData(diagnostic.getRange(0).getBegin());
            break;
        }
        default: return false;
        }
        if (name == "optimize" && written_arguments(diagnostic).contains("struct-return"))
            name = "optimize(struct-return)";
        if (name == "gcc_struct") gcc_struct = diagnostic.getLocation();
        if (refusal.empty() && (name == "scalar_storage_order" || name == "hardbool"))
            refusal = unmodelled_at(diagnostic.getSourceManager(), diagnostic.getLocation(), name);
        dropped.emplace(statement_start(diagnostic.getSourceManager(), diagnostic.getLocation()),
                        DroppedAttribute{diagnostic.getLocation(), std::move(name)});
        return true;
    }

    llvm::raw_string_ostream stream_{complaints.text};
    clang::DiagnosticOptions options_ = printer_options();
    clang::TextDiagnosticPrinter printer_{stream_, llvm_versions::printer_options(options_)};
    bool is_showing_ = false;
};

/// Clang asks this about each name that it cannot find.
class UnknownNames : public clang::ExternalSemaSource {
public:
    explicit UnknownNames(Complaints& complaints) : complaints_(complaints) {}

    bool LookupUnqualified(clang::LookupResult& lookup, clang::Scope* /*scope*/) override {
        const clang::IdentifierInfo* name = lookup.getLookupName().getAsIdentifierInfo();
        if (name != nullptr && !lookup.isForRedeclaration() && lookup.getLookupKind() != clang::Sema::LookupTagName) {
            complaints_.unknown_names.emplace(name->getName());
        }
        return false;
    }

private:
    Complaints& complaints_;
};

class Reader : public clang::ASTConsumer {
public:
    explicit Reader(Listener& listener) : listener_(listener) {}

    bool skips_all_bodies = false;
    bool packs_records = false;
    bool is_gcc = false;

    bool shouldSkipFunctionBody(clang::Decl* function) override {
        return skips_all_bodies || !function->getASTContext().getSourceManager().isInMainFile(function->getLocation());
    }

    void HandleTagDeclDefinition(clang::TagDecl* tag) override {
        auto* record = llvm::dyn_cast<clang::RecordDecl>(tag);
        if (record == nullptr) return;
        clang::ASTContext& context = record->getASTContext();
        if (packs_records) record->addAttr(clang::PackedAttr::CreateImplicit(context));
        if (is_gcc && listener_.gcc_struct.isValid() && record->isMsStruct(context) &&
            context.getSourceManager().isBeforeInTranslationUnit(record->getBeginLoc(), listener_.gcc_struct) &&
            llvm::any_of(record->fields(), [](const clang::FieldDecl* field) { return field->isBitField(); })) {
            listener_.refusal = unmodelled_at(context.getSourceManager(), listener_.gcc_struct, "gcc_struct");
        }
    }

private:
    Listener& listener_;
};

struct ParseAction : clang::ASTFrontendAction {
    std::unique_ptr<Reader> reader;

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                          llvm::StringRef /*file*/) override {
        return std::move(reader);
    }
};

/// Microsoft's C++ names hold the convention, so Clang must know what /Gz, /Gr or /Gv makes it.
clang::LangOptions::DefaultCallingConvention default_convention(Convention convention, const Target& target) {
    const bool is_x86_32 = target.architecture == Architecture::x86_32;
    if (target.cxx_abi != CxxAbi::microsoft) return clang::LangOptions::DCC_None;
    if (is_x86_32 && convention == Convention::x86_stdcall) return clang::LangOptions::DCC_StdCall;
    if (is_x86_32 && convention == Convention::x86_fastcall) return clang::LangOptions::DCC_FastCall;
    if (is_x86(target.architecture) && convention == Convention::x86_vectorcall)
        return clang::LangOptions::DCC_VectorCall;
    return clang::LangOptions::DCC_None;
}

}  // namespace

struct Unit::State {
    Listener listener;
    std::string text;
    pasted::CustomNotations notations;
    std::vector<TargetChange> target_changes;
    clang::CompilerInstance compiler;
    ParseAction action;

    void configure(const Attempt& attempt, const Source& source, const Target& target) {
        const std::vector<std::string> arguments = compiler_arguments(source, attempt.is_cxx, target);
        std::vector<const char*> pointers;
        pointers.reserve(arguments.size());
        for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

        clang::CreateInvocationOptions options;
        llvm_versions::create_diagnostics(compiler, listener);
        options.Diags = &compiler.getDiagnostics();
        const auto invocation = clang::createInvocation(pointers, options);
        if (!invocation || listener.complaints.count > 0) {
            throw InputError("the compiler flags do not fit " + std::string(target.name) + ":\n" +
                             listener.complaints.text + "Change the flags, or name their target with " +
                             setting_name(Setting::target) + ".");
        }
        invocation->getFrontendOpts().SkipFunctionBodies = true;
        // `#pragma clang __debug` would crash, or never end.
        invocation->getPreprocessorOpts().DisablePragmaDebugCrash = true;
        invocation->getFrontendOpts().DisableFree = false;
        invocation->getLangOpts().SpellChecking = attempt.suggests;
        invocation->getLangOpts().setDefaultCallingConv(default_convention(source.default_convention, target));
        // IDA calls whatever fills a vector register `__int128`, in 32-bit code too.
        invocation->getTargetOpts().ForceEnableInt128 = !attempt.notations.empty();
        action.reader = std::make_unique<Reader>(listener);
        action.reader->skips_all_bodies = attempt.skips_bodies;
        action.reader->is_gcc = target.compiler == Compiler::gcc;
        // To GCC, -fpack-struct without a number is the attribute `packed`, which `aligned` overrides.
        action.reader->packs_records = target.compiler == Compiler::gcc && invocation->getLangOpts().PackStruct == 1 &&
                                       std::ranges::count(arguments, "-fpack-struct=1") == 0;
        if (action.reader->packs_records) invocation->getLangOpts().PackStruct = 0;
        if (target.cxx_abi == CxxAbi::microsoft) add_mended_headers(invocation->getPreprocessorOpts());
        compiler.getInvocation() = *invocation;
        llvm_versions::create_diagnostics(compiler, listener);
        compiler.getDiagnostics().setSuppressSystemWarnings(false);
    }

    /// A file stays a file, so that its `#include "…"` lines look beside it.
    clang::FrontendInputFile input(const std::string& path) {
        const clang::InputKind kind = compiler.getFrontendOpts().Inputs.front().getKind();
        if (path.empty()) return {llvm::MemoryBufferRef(text, "<input>"), kind};
        compiler.getPreprocessorOpts().addRemappedFile(path, llvm::MemoryBuffer::getMemBuffer(text, path).release());
        return {path, kind};
    }
};

Unit::Unit(const Attempt& attempt, const Source& source, const Target& target) : state_(std::make_unique<State>()) {
    clang::CompilerInstance& compiler = state_->compiler;
    state_->text = attempt.text;
    state_->notations = attempt.notations;
    state_->configure(attempt, source, target);
    if (!compiler.createTarget() || !state_->action.BeginSourceFile(compiler, state_->input(source.path))) {
        throw InputError("cannot start reading the source:\n" + complaints().text);
    }

    follow_gcc_layout(compiler.getASTContext(), target);
    follow_msvc_layout(compiler.getASTContext(), target);
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    // GCC's -malign-double leaves a long double alone.
    if (target.compiler == Compiler::gcc && compiler.getLangOpts().AlignDouble)
        compiler.getTarget().LongDoubleAlign =
            compiler.getTarget().LongDoubleWidth == 96 ? 32 : compiler.getTarget().LongDoubleWidth;
    if (target.cxx_abi == CxxAbi::microsoft && !mingw_headers(target).empty())
        disguise_for_mingw(preprocessor, mingw_headers(target));
    preprocessor.setPredefines(preprocessor.getPredefines() + attempt.prelude);
    std::string& refusal = state_->listener.refusal;
    decode_headers(preprocessor, source.encoding, refusal);
    watch_pragmas(preprocessor, state_->target_changes, refusal);
    limit_reading(preprocessor, complaints());
    compiler.createSema(clang::TU_Complete, nullptr);
    compiler.getSema().addExternalSource(llvm::makeIntrusiveRefCnt<UnknownNames>(state_->listener.complaints).get());
    llvm::consumeError(state_->action.Execute());
    if (target.compiler != Compiler::gcc) state_->target_changes.clear();
    if (refusal.empty()) return;
    state_->action.EndSourceFile();
    throw InputError(refusal);
}

Unit::~Unit() { state_->action.EndSourceFile(); }

clang::ASTContext& Unit::context() const { return state_->compiler.getASTContext(); }

clang::Sema& Unit::sema() const { return state_->compiler.getSema(); }

const Complaints& Unit::complaints() const { return state_->listener.complaints; }

std::uint32_t Unit::position_of(const clang::NamedDecl& declaration) const {
    return offset_in_source(context().getSourceManager(), declaration.getLocation()).value_or(0);
}

bool Unit::complete(clang::QualType type) {
    const SourceManager& sources = context().getSourceManager();
    return state_->compiler.getSema().isCompleteType(sources.getLocForEndOfFile(sources.getMainFileID()), type);
}

void Unit::declare_implicit_members(const clang::CXXRecordDecl& record) {
    state_->compiler.getSema().ForceDeclarationOfImplicitMembers(const_cast<clang::CXXRecordDecl*>(&record));
}

std::vector<std::string> Unit::dropped_attributes(const clang::NamedDecl& declaration,
                                                  clang::SourceRange parameters) const {
    std::vector<std::string> names;
    if (state_->listener.dropped.empty() || declaration.getLocation().isInvalid()) return names;
    const SourceManager& sources = context().getSourceManager();
    const auto found = state_->listener.dropped.equal_range(statement_start(sources, declaration.getLocation()));
    for (const auto& [start, attribute] : llvm::make_range(found)) {
        if (parameters.isInvalid() ||
            !sources.isPointWithin(attribute.location, parameters.getBegin(), parameters.getEnd())) {
            names.push_back(attribute.name);
        }
    }
    return names;
}

std::string Unit::target_options(const clang::NamedDecl& declaration) const {
    const SourceManager& sources = context().getSourceManager();
    const std::vector<TargetChange>& changes = state_->target_changes;
    std::string options;
    for (const clang::Decl* other : declaration.redecls()) {
        if (other->getLocation().isInvalid()) continue;
        const auto later = std::ranges::partition_point(changes, [&](const auto& change) {
            return sources.isBeforeInTranslationUnit(change.from, sources.getExpansionLoc(other->getLocation()));
        });
        if (later != changes.begin()) options += std::prev(later)->options;
        if (const auto* attribute = other->getAttr<clang::TargetAttr>())
            options += "," + attribute->getFeaturesStr().str();
        for (const std::string& name : dropped_attributes(*llvm::cast<clang::NamedDecl>(other), {})) {
            if (name.starts_with(target_mark)) options += "," + name.substr(target_mark.size());
        }
    }
    std::erase_if(options, [](char c) { return c == '"' || c == ' '; });
    return options;
}

const pasted::CustomNotation* Unit::notation_at(SourceLocation parenthesis) const {
    if (state_->notations.empty() || parenthesis.isInvalid()) return nullptr;
    const SourceManager& sources = context().getSourceManager();
    const auto [file, offset] = sources.getDecomposedSpellingLoc(parenthesis);
    const auto found = state_->notations.find(offset);
    return file != sources.getMainFileID() || found == state_->notations.end() ? nullptr : &found->second;
}

}  // namespace convoke

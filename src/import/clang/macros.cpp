// Macros as expressions. They are parsed after the source has ended, where all its names are in scope.

#include <clang/Lex/Preprocessor.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/Sema.h>

#include "import/clang/declarations.hpp"

namespace convoke {
namespace {

/// A header compiles whatever its unused macros hold, so only those that look harmless are expanded.
class MacroWeigher {
public:
    explicit MacroWeigher(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

    bool is_light(const clang::MacroInfo& macro) { return weigh(macro, 0) < too_heavy; }

private:
    static constexpr std::uint32_t too_heavy = 4096;

    /// About how many tokens it expands to.
    std::uint32_t weigh(const clang::MacroInfo& macro, unsigned depth) {
        // The built-in ones are `_Pragma`, and what depends on where and when it is used.
        if (macro.isBuiltinMacro() || depth > 256) return too_heavy;
        if (const auto [known, is_new] = weights_.try_emplace(&macro, 0); !is_new) return known->second;
        std::uint32_t weight = 0;
        int open = 0;
        for (const clang::Token& token : macro.tokens()) {
            open += token.is(clang::tok::l_paren) ? 1 : token.is(clang::tok::r_paren) ? -1 : 0;
            const clang::IdentifierInfo* name = token.isLiteral() ? nullptr : token.getIdentifierInfo();
            const clang::MacroInfo* inner = name != nullptr ? preprocessor_.getMacroInfo(name) : nullptr;
            const bool is_statement = token.isOneOf(clang::tok::semi, clang::tok::l_brace, clang::tok::r_brace);
            weight += is_statement ? too_heavy : 1 + (inner != nullptr ? weigh(*inner, depth + 1) : 0);
            if (weight >= too_heavy) break;
        }
        return weights_[&macro] = open != 0 ? too_heavy : weight;
    }

    clang::Preprocessor& preprocessor_;
    llvm::DenseMap<const clang::MacroInfo*, std::uint32_t> weights_;
};

clang::Token end_token(const ParsedMacro* of) {
    clang::Token token{};
    token.startToken();
    token.setKind(clang::tok::eof);
    token.setEofData(of);
    return token;
}

void enter_tokens(clang::Preprocessor& preprocessor, llvm::ArrayRef<clang::Token> tokens, bool are_expanded) {
    auto owned = std::make_unique<clang::Token[]>(tokens.size());
    llvm::copy(tokens, owned.get());
    preprocessor.EnterTokenStream(std::move(owned), static_cast<unsigned>(tokens.size()), are_expanded, false);
}

std::vector<clang::Token> expand_macro(clang::Preprocessor& preprocessor, std::string_view macro,
                                       clang::SourceLocation location) {
    clang::Token name{};
    name.startToken();
    name.setKind(clang::tok::identifier);
    name.setIdentifierInfo(preprocessor.getIdentifierInfo(macro));
    name.setLocation(location);
    enter_tokens(preprocessor, {name, end_token(nullptr)}, false);
    std::vector<clang::Token> expansion;
    preprocessor.LexTokensUntilEOF(&expansion);
    return expansion;
}

std::string sole_name(const std::vector<clang::Token>& tokens) {
    return tokens.size() == 1 && tokens[0].is(clang::tok::identifier) ? tokens[0].getIdentifierInfo()->getName().str()
                                                                      : "";
}

/// Each macro's tokens end with a token that points to it.
void parse_expansions(clang::Sema& sema, std::vector<clang::Token> tokens, std::span<ParsedMacro* const> macros) {
    // The parser may look a little way past the last.
    tokens.insert(tokens.end(), 8, end_token(nullptr));
    enter_tokens(sema.getPreprocessor(), tokens, true);
    clang::Parser parser(sema.getPreprocessor(), sema, true);
    sema.CurContext = nullptr;
    parser.Initialize();
    for (ParsedMacro* parsed : macros) {
        const auto is_at_end = [&] {
            return parser.getCurToken().is(clang::tok::eof) && parser.getCurToken().getEofData() == parsed;
        };
        const clang::DiagnosticErrorTrap trap(sema.getDiagnostics());
        const clang::EnterExpressionEvaluationContext unevaluated(
            sema, clang::Sema::ExpressionEvaluationContext::ConstantEvaluated);
        const clang::ExprResult result = parser.ParseAssignmentExpression();
        if (result.isUsable() && is_at_end() && !trap.hasErrorOccurred()) parsed->expression = result.get();
        while (!is_at_end()) parser.ConsumeAnyToken();
        parser.ConsumeToken();
    }
    sema.TUScope = nullptr;
}

}  // namespace

std::string Unit::alias_of(std::string_view name) const {
    clang::Preprocessor& preprocessor = sema().getPreprocessor();
    const clang::MacroInfo* macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name));
    if (macro == nullptr || !macro->isObjectLike() || macro->tokens_empty()) return {};
    return sole_name(expand_macro(preprocessor, name, macro->getDefinitionLoc()));
}

std::vector<std::string> Unit::macro_names(std::string_view name) const {
    std::vector<std::string> names;
    if (const auto* macro = sema().getPreprocessor().getMacroInfo(&context().Idents.get(name))) {
        for (const clang::Token& token : macro->tokens()) {
            if (token.is(clang::tok::identifier)) names.emplace_back(token.getIdentifierInfo()->getName());
        }
    }
    return names;
}

std::vector<ParsedMacro> parse_macros(clang::Sema& sema) {
    clang::Preprocessor& preprocessor = sema.getPreprocessor();
    const clang::SourceManager& sources = sema.getSourceManager();
    sema.getDiagnostics().setSuppressAllDiagnostics(true);

    std::vector<ParsedMacro> macros;
    for (const auto& [name, state] : preprocessor.macros()) {
        const clang::MacroInfo* macro = preprocessor.getMacroInfo(name);
        if (macro == nullptr || macro->isBuiltinMacro()) continue;
        const clang::SourceLocation location = macro->getDefinitionLoc();
        if (name->getName().starts_with("__") &&
            (sources.isInSystemHeader(location) || sources.isWrittenInCommandLineFile(location)))
            continue;
        macros.push_back({{name->getName().str()}, location});
    }
    std::ranges::sort(macros, {}, [](const ParsedMacro& one) { return one.location.getRawEncoding(); });

    MacroWeigher weigher(preprocessor);
    std::vector<clang::Token> tokens;
    std::vector<ParsedMacro*> expanded;
    for (ParsedMacro& parsed : macros) {
        const clang::MacroInfo& macro = *preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(parsed.macro.name));
        if (!macro.isObjectLike() || !weigher.is_light(macro)) continue;
        const clang::DiagnosticErrorTrap trap(sema.getDiagnostics());
        const std::vector<clang::Token> expansion = expand_macro(preprocessor, parsed.macro.name, parsed.location);
        if (expansion.empty() || trap.hasErrorOccurred()) continue;
        parsed.macro.alias = sole_name(expansion);
        tokens.insert(tokens.end(), expansion.begin(), expansion.end());
        tokens.push_back(end_token(&parsed));
        expanded.push_back(&parsed);
    }
    parse_expansions(sema, std::move(tokens), expanded);
    return macros;
}

}  // namespace convoke

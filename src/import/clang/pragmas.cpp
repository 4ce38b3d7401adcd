#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>
#include <llvm/Support/Regex.h>

#include "import/clang/preprocessing.hpp"
#include "import/pasted/tokens.hpp"

namespace convoke {
namespace {

/// `words` is the rest of the pragma, without quotes or parentheses.
bool changes_declarations(const std::string& name, const std::string& words) {
    // Borland's switches for alignment, enums, conventions, underscores, `char` and C++'s ABI.
    if (name == "option") return llvm::Regex(" -[abpuKV]").match(words);
    if (name == "scalar_storage_order") return words.starts_with(" big");
    if (name == "optimize") return llvm::Regex("pack-struct|short-enums|short-wchar|struct-return").match(words);
    // Those of Watcom, IBM, Metrowerks, Arm, IAR, HP and the Amiga's compilers.
    return pasted::is_among(name,
                            "aux linkage enum map enumsalwaysint parameter calling_convention softfp_linkage "
                            "type_attribute bitfields interrupt pointer_size required_pointer_size extern_prefix "
                            "libcall amicall syscall");
}

/// With no name, it gets every pragma of its namespace that has no other handler.
class UnknownPragmas : public clang::PragmaHandler {
public:
    UnknownPragmas(std::vector<TargetChange>& changes, std::string& refusal) : changes_(changes), refusal_(refusal) {}

    void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                      clang::Token& token) override {
        if (token.is(clang::tok::eod)) return;
        const std::string name = preprocessor.getSpelling(token);
        std::string words;
        while (preprocessor.LexUnexpandedToken(token), token.isNot(clang::tok::eod))
            words += (token.hasLeadingSpace() ? " " : "") + preprocessor.getSpelling(token);
        std::erase_if(words, [](char c) { return std::string_view("\"()").find(c) != std::string_view::npos; });

        if (refusal_.empty() && changes_declarations(name, words))
            refusal_ = unmodelled_at(preprocessor.getSourceManager(), introducer.Loc, "#pragma " + name);
        if (!pasted::is_among(name, "target push_options pop_options reset_options")) return;
        std::string options = changes_.empty() ? "" : changes_.back().options;
        if (name == "push_options") pushed_.push_back(options);
        if (name == "target") options += "," + words;
        if (name == "reset_options") options.clear();
        if (name == "pop_options" && !pushed_.empty()) {
            options = pushed_.back();
            pushed_.pop_back();
        }
        changes_.push_back({preprocessor.getSourceManager().getExpansionLoc(introducer.Loc), options});
    }

private:
    std::vector<TargetChange>& changes_;
    std::string& refusal_;
    std::vector<std::string> pushed_;
};

}  // namespace

void watch_pragmas(clang::Preprocessor& preprocessor, std::vector<TargetChange>& changes, std::string& refusal) {
    // The preprocessor owns its handlers.
    for (const char* space : {"", "GCC"}) preprocessor.AddPragmaHandler(space, new UnknownPragmas(changes, refusal));
}

std::string unmodelled_at(const clang::SourceManager& sources, clang::SourceLocation location,
                          const std::string& what) {
    const clang::PresumedLoc place = sources.getPresumedLoc(location);
    return fmt::format(
        "{}:{}: Convoke does not model `{}`, which changes calls, symbols or layout. Take it out, and say the same "
        "with a keyword, an attribute, or __usercall for registers of your own.",
        place.getFilename(), place.getLine(), what);
}

}  // namespace convoke

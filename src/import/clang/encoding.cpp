#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "common/input_error.hpp"
#include "common/text_file.hpp"
#include "common/write_file.hpp"
#include "import/clang/preprocessing.hpp"

namespace convoke {
namespace {

bool is_high_byte(char byte) { return !llvm::isASCII(byte); }

/// In Shift-JIS, GBK and Big5 a character's second byte may be a backslash. Read as one, it makes the next line a
/// part of a `//` comment. No such encoding has `*`, `/` or a line end there, so nothing else in a comment matters.
std::size_t doubtful_splice(llvm::StringRef comment) {
    if (!comment.starts_with("//")) return comment.npos;
    for (llvm::StringRef rest = comment; rest.contains('\n');) {
        const llvm::StringRef line = rest.split('\n').first.rtrim();
        rest = rest.split('\n').second;
        const llvm::StringRef next = rest.split('\n').first.trim();
        if (line.size() > 1 && is_high_byte(line[line.size() - 2]) && !next.empty() && !next.starts_with("//"))
            return static_cast<std::size_t>(line.data() - comment.data());
    }
    return comment.npos;
}

std::size_t first_doubt(const std::string& text) {
    // ISO-2022's escape turns any ASCII after it into other characters.
    if (const std::size_t escape = text.find("\x1B$"); escape != text.npos) return escape;
    clang::LangOptions language;
    language.LineComment = language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
    language.RawStringLiterals = true;
    clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
    lexer.SetKeepWhitespaceMode(true);
    clang::Token token{};
    for (bool is_last = false; !is_last;) {
        const auto start = static_cast<std::size_t>(lexer.getBufferLocation() - text.data());
        is_last = lexer.LexFromRawLexer(token);
        const llvm::StringRef piece = llvm::StringRef(text).slice(start, lexer.getCurrentBufferOffset());
        const std::size_t at = token.is(clang::tok::comment) ? doubtful_splice(piece) : piece.find_if(is_high_byte);
        if (at != piece.npos) return start + at;
    }
    return text.npos;
}

class HeaderDecoder : public clang::PPCallbacks {
public:
    HeaderDecoder(clang::SourceManager& sources, std::string encoding, std::string& refusal)
        : sources_(sources), encoding_(std::move(encoding)), refusal_(refusal) {}

    void InclusionDirective(clang::SourceLocation /*hash*/, const clang::Token& /*directive*/, llvm::StringRef /*name*/,
                            bool /*is_angled*/, clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef file,
                            llvm::StringRef /*folder*/, llvm::StringRef /*relative*/, const clang::Module* /*module*/,
                            bool /*is_imported*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
        if (!file || sources_.isFileOverridden(*file)) return;
        const std::string path = file->getName().str();
        note_file_read(path);
        auto bytes = sources_.getFileManager().getBufferForFile(*file);
        if (!bytes) return;
        if (!is_utf8_text((*bytes)->getBuffer())) {
            // No exception may pass through Clang.
            try {
                const std::string name = fmt::format("'{}'", path);
                const std::string text = decode_text((*bytes)->getBuffer().str(), encoding_, name);
                require_plain_meaning(text, name);
                bytes = llvm::MemoryBuffer::getMemBufferCopy(text, path);
            } catch (const InputError& error) {
                if (refusal_.empty()) refusal_ = error.what();
            }
        }
        sources_.overrideFileContents(*file, std::move(*bytes));
    }

private:
    clang::SourceManager& sources_;
    std::string encoding_;
    std::string& refusal_;
};

}  // namespace

void require_plain_meaning(const std::string& text, const std::string& name) {
    const std::size_t doubt = is_utf8_text(text) ? text.npos : std::min(text.find('\0'), first_doubt(text));
    if (doubt == text.npos) return;
    throw InputError(
        fmt::format("line {} of {} is not UTF-8, and what it means depends on its encoding. Save it as UTF-8, or name "
                    "the encoding with {}, such as CP932, GBK or CP1252.",
                    llvm::StringRef(text).take_front(doubt).count('\n') + 1, name, setting_usage(Setting::encoding)));
}

void decode_headers(clang::Preprocessor& preprocessor, const std::string& encoding, std::string& refusal) {
    preprocessor.addPPCallbacks(std::make_unique<HeaderDecoder>(preprocessor.getSourceManager(), encoding, refusal));
}

}  // namespace convoke

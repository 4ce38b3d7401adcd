#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "commands/why/link_log.hpp"

namespace convoke {
namespace {

using llvm::StringRef;

/// No console is narrower, so a shorter line was not cut inside a word.
constexpr std::size_t min_width = 60;
/// Keeps the joining of one message from being quadratic in the log. The longest names have 4096 characters.
constexpr std::size_t max_message_bytes = 1 << 15;

/// Drops a terminal's control sequence from the front, if one is there.
bool skip_control_sequence(StringRef& text) {
    if (text.consume_front("\033[")) {
        text = text.drop_while([](char c) { return c >= ' ' && c < '@'; }).substr(1);
    } else if (text.consume_front("\033]")) {
        text = text.drop_until([](char c) { return c == '\a' || c == '\033' || c == '\n'; });
        if (!text.consume_front("\a")) text.consume_front("\033\\");
    } else {
        return text.consume_front("\033(B");
    }
    return true;
}

std::string plain_text(StringRef text) {
    constexpr auto replacements = std::to_array<std::pair<StringRef, StringRef>>({{"\r\r\n", "\n"},
                                                                                  {"\r\n", "\n"},
                                                                                  {"\r", "\n"},
                                                                                  {"\u00A0", " "},
                                                                                  {"\u202F", " "},
                                                                                  {"\uFEFF", ""},
                                                                                  {"\u200B", ""},
                                                                                  {"\u2018", "'"},
                                                                                  {"\u2019", "'"},
                                                                                  {"\u201C", "\""},
                                                                                  {"\u201D", "\""},
                                                                                  {"\u201E", "\""},
                                                                                  {"\u00AB", "\""},
                                                                                  {"\u00BB", "\""},
                                                                                  {"\uFF1A", ": "}});
    std::string plain;
    plain.reserve(text.size());
    while (!text.empty()) {
        const StringRef run = text.take_until([](char c) { return c == '\r' || c == '\033' || !llvm::isASCII(c); });
        plain += run;
        text = text.drop_front(run.size());
        if (text.empty() || skip_control_sequence(text)) continue;
        const auto* found = llvm::find_if(replacements, [&](const auto& pair) { return text.starts_with(pair.first); });
        plain += found != replacements.end() ? found->second : text.take_front();
        text = text.drop_front(found != replacements.end() ? found->first.size() : 1);
    }
    return plain;
}

std::size_t characters_in(StringRef text) {
    return static_cast<std::size_t>(llvm::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

class Joiner {
public:
    explicit Joiner(std::string_view log) : text_(plain_text(log)) {
        for (StringRef line : llvm::split(text_, '\n')) {
            // A copy from a console is padded to its width.
            if (line.ends_with("  ")) line = line.rtrim(' ');
            lines_.push_back(line);
            ++lengths_[std::min(characters_in(line), lengths_.size() - 1)];
        }
    }

    std::vector<LogLine> run() {
        std::vector<LogLine> restored;
        for (std::size_t i = 0; i < lines_.size(); ++i) {
            LogLine line{lines_[i].str(), i + 1};
            std::size_t width = lines_[i].size();
            for (; i + 1 < lines_.size() && line.text.size() < max_message_bytes; ++i) {
                width = std::max(width, lines_[i].size());
                const std::optional<std::string> joined = join(line.text, lines_[i], lines_[i + 1], width);
                if (!joined) break;
                line.text = *joined;
            }
            restored.push_back(std::move(line));
        }
        return restored;
    }

private:
    /// Whether the line ends where the console does, so that a word may have been cut.
    [[nodiscard]] bool is_full(StringRef line) const {
        // Ideographs take two columns, and the bytes of an old code page cannot be counted.
        if (!llvm::isASCII(line)) return line.size() >= min_width;
        const std::size_t length = std::min(line.size(), lengths_.size() - 1);
        const bool is_longest = std::all_of(lengths_.begin() + static_cast<std::ptrdiff_t>(length) + 1, lengths_.end(),
                                            [](std::size_t n) { return n == 0; });
        const bool is_usual = llvm::is_contained({79, 80, 99, 100, 119, 120}, static_cast<int>(length));
        return length >= min_width && (is_longest || (lengths_[length] > 1 && is_usual) || lengths_[length] > 3);
    }

    static bool meets_at_word(StringRef text, StringRef next) {
        const StringRef last = text.rsplit(' ').second;
        const StringRef first = next.split(' ').first;
        return llvm::is_contained({"symbol", "symbol:", "Symbol", "external", "unresolved", "undefined"}, last) ||
               llvm::is_contained({"referenced", "referenziert", "r\u00E9f\u00E9renc\u00E9"}, first) ||
               next.starts_with("in Funktion");
    }

    [[nodiscard]] std::optional<std::string> join(const std::string& text, StringRef last, StringRef next,
                                                  std::size_t width) const {
        if (next.starts_with("  ")) next = next.ltrim(' ');
        if (next.trim().empty() || next.starts_with(">>>") || next.starts_with("+ ") || read_message(next))
            return std::nullopt;
        const std::optional<LinkMessage> so_far = read_message(text);
        if (!so_far && last.size() < min_width - 20) return std::nullopt;
        const std::size_t open = text.rfind('(');
        const bool is_in_name =
            open != text.npos && text.find_first_of(") ", open) == text.npos && text.find('?', open) != text.npos;
        const bool is_cut = is_in_name || (is_full(last) && !meets_at_word(text, next));
        std::string joined = text + (is_cut || last.ends_with(" ") ? "" : " ") + next.str();
        if (!so_far) {
            if (read_message(joined)) return joined;
            joined = text + next.str();
            return read_message(joined) ? std::optional(joined) : std::nullopt;
        }
        if (so_far->kind == LinkMessage::Kind::unresolved && so_far->symbol.empty()) return joined;
        // The message makes sense as it is, so the next line must look like nothing else but its tail.
        const bool is_open_ended = so_far->linker == Linker::microsoft || so_far->linker == Linker::lld ||
                                   so_far->kind == LinkMessage::Kind::fixed_up;
        if (!is_open_ended || last.size() < min_width || (next.size() > width + 1 && llvm::isASCII(next)))
            return std::nullopt;
        const StringRef word = next.split(' ').first;
        const bool is_tail =
            next.contains(" referenced in") || next.contains("(?") || meets_at_word(text, next) ||
            (!word.empty() && is_full(last) && !next.contains(": ") &&
             (llvm::all_of(word, is_symbol_character) || !llvm::isASCII(word) || word.ends_with("\"")) &&
             (word == next || next.ends_with("proj]") ||
              lengths_[std::min(characters_in(last), lengths_.size() - 1)] > 1 || !llvm::isASCII(next)));
        return is_tail ? std::optional(joined) : std::nullopt;
    }

    std::string text_;
    std::vector<StringRef> lines_;
    /// How many lines have each length.
    std::array<std::size_t, 512> lengths_{};
};

}  // namespace

std::vector<LogLine> restore_lines(std::string_view log) { return Joiner(log).run(); }

}  // namespace convoke

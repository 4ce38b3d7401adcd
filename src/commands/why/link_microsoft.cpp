// Microsoft's linker speaks fourteen languages. Its codes and the shape of its names are the same in all.

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "commands/why/link_log.hpp"
#include "symbols/name.hpp"

namespace convoke {
namespace {

using llvm::StringRef;

/// A word's ASCII letters, which survive any code page.
std::string skeleton_of(StringRef word) {
    std::string letters;
    for (const char c : word) {
        if (llvm::isASCII(c) && c != '?' && c != ',' && c != ':') letters += llvm::toLower(c);
    }
    return letters;
}

StringRef first_word(StringRef text) { return llvm::getToken(text, " \t").first; }
StringRef after_word(StringRef text) { return llvm::getToken(text, " \t").second.ltrim(" \t"); }

/// Drops the sentence before the symbol.
StringRef skip_prose(StringRef text) {
    // In Traditional Chinese the caller may come first.
    if (const std::size_t at = text.find("外部符號"); at != text.npos)
        return text.substr(at + StringRef("外部符號").size()).ltrim(' ');
    // The word for "symbol", then what may stand between it and the name.
    constexpr std::array nouns{"symbol", "symbole", "smbolo", "simbolo", "sembol"};
    constexpr std::array adjectives{"externe", "non", "rsolu",     "resolu",     "externo",   "esterno",
                                    "no",      "nao", "resolvido", "indefinido", "zewntrzny", "zewnetrzny"};
    text = text.ltrim(" :\t");
    StringRef rest = text;
    for (int i = 0; i < 7 && !rest.empty() && !rest.starts_with("\""); ++i) {
        const StringRef word = first_word(rest);
        rest = after_word(rest);
        if (word.contains('_') || word.contains('@')) break;
        if (!llvm::is_contained(nouns, skeleton_of(word))) continue;
        // In English nothing does, so a function may be called `no`.
        while (llvm::is_contained(adjectives, skeleton_of(first_word(rest))) && !text.starts_with("unresolved")) {
            rest = after_word(rest);
        }
        return rest;
    }
    // Another script, or what a wrong code page has left of it.
    for (rest = text; !rest.empty(); rest = after_word(rest)) {
        const StringRef word = first_word(rest);
        const bool starts_name =
            word.front() == '"' ||
            (is_symbol_character(word.front()) && !word.starts_with("???") && word.find_first_not_of('?') != word.npos);
        if (!starts_name) continue;
        // A Latin sentence that was cut before its noun.
        const bool is_sentence = rest.data() == text.data() && llvm::isASCII(text) && word.front() != '"' &&
                                 !word.contains('_') && !word.contains('@') && !text.contains("??");
        return is_sentence ? "" : rest;
    }
    return {};
}

/// Takes a name off the front: `_f@8`, `"_f@8"`, or `"int f(void)" (?f@@YAHXZ)`. Empty when it is cut short.
StringRef take_symbol(StringRef& text) {
    if (!text.starts_with("\"")) {
        const StringRef name = text.take_while(is_symbol_character);
        text = text.drop_front(name.size());
        return name;
    }
    const auto [quoted, rest] = text.ltrim("\" ").split('"');
    if (quoted.size() == text.ltrim("\" ").size()) return {};
    text = rest;
    if (llvm::all_of(quoted.trim(), is_symbol_character)) return quoted.trim();
    StringRef decorated = rest.ltrim("\" ");
    // Without the decorated name, as people quote it, the declaration must do.
    if (!decorated.consume_front("(")) return decorated.empty() ? "" : quoted;
    const std::size_t end = decorated.find(')');
    text = decorated.substr(end).substr(1);
    return end == decorated.npos ? "" : decorated.take_front(end);
}

/// The name of the function that refers to the symbol, where it is a C name.
StringRef caller_in(StringRef rest) {
    rest = rest.split('\t').first.split(" [").first.rtrim(" .\"");
    if (rest.contains('(')) return rest.rsplit('(').second.split(')').first;
    for (const StringRef noun : {"function ", "Funktion ", "fonction ", "funci\u00F3n ", "funzione ",
                                 "fun\u00E7\u00E3o ", "funkcji ", "funkci ", "функции ", "関数 ", "函数 "}) {
        const std::size_t at = rest.find(noun);
        if (at != rest.npos) return rest.substr(at + noun.size()).ltrim("\" ").take_while(is_symbol_character);
    }
    return {};
}

/// Korean runs the two names together: `_f@8_main`.
void split_from_caller(LinkMessage& message, StringRef& caller) {
    const StringRef both = message.symbol;
    const std::size_t at = both.find('@', 1);
    std::size_t end = at != both.npos && both.starts_with("_") && !both.substr(at + 1).empty()
                          ? both.find_first_not_of("0123456789", at + 1)
                          : both.npos;
    for (const StringRef usual :
         {"_WinMain@16", "_wWinMain@16", "_wmain", "_main", "wWinMain", "WinMain", "wmain", "main"}) {
        const bool fits = both.size() > usual.size() && both.ends_with(usual) &&
                          (!usual.starts_with("_") || both.starts_with("_") || both.starts_with("@"));
        if (fits) {
            end = both.size() - usual.size();
            caller = usual;
            break;
        }
    }
    message.may_run_on = end == both.npos;
    message.symbol = both.take_front(end).str();
}

/// What stands before ` : error`, without MSBuild's `1>`.
std::string file_in(StringRef before) {
    StringRef file = before.rsplit(" : ").first;
    if (file == before) return {};
    file = file.substr(file.rfind(" : ") == file.npos ? 0 : file.rfind(" : ") + 3);
    return file.substr(file.rfind('>') + 1).trim().str();
}

LinkMessage read_unresolved(StringRef before, StringRef sentence, bool names_caller) {
    LinkMessage message{
        .linker = Linker::microsoft, .file = file_in(before), .platform = {.family = Platform::Family::windows}};
    StringRef rest = skip_prose(sentence);
    message.symbol = take_symbol(rest).str();
    llvm::erase(message.symbol, message.symbol.find("@@") != std::string::npos ? ' ' : '\0');
    StringRef caller = names_caller ? caller_in(rest) : "";
    if (rest.starts_with(" 함수")) split_from_caller(message, caller);
    message.is_undecorated = message.file == "LINK" || StringRef(message.file).ends_with_insensitive(".def");
    if (!message.is_undecorated) message.platform.pointer_size = windows_pointer_size(message.symbol, false);
    if (message.platform.pointer_size == 0 && !caller.empty())
        message.platform.pointer_size = windows_pointer_size(caller, true);
    return message;
}

/// `library machine type 'x86' conflicts with target machine type 'x64'`.
LinkMessage read_conflict(StringRef before, StringRef sentence) {
    sentence = sentence.ltrim(" :\t").split('\t').first.split(" [").first;
    const StringRef quoted = sentence.take_front(sentence.find_last_of("'\""));
    LinkMessage message{.kind = LinkMessage::Kind::wrong_architecture,
                        .linker = Linker::microsoft,
                        .file = file_in(before),
                        .words = sentence.str()};
    message.platform = platform_named(quoted.substr(quoted.find_last_of("'\"") + 1));
    message.platform.family = Platform::Family::windows;
    return message;
}

}  // namespace

std::uint32_t windows_pointer_size(StringRef symbol, bool is_caller) {
    symbol.consume_front("__imp_");
    if (scheme_of(symbol) == Scheme::microsoft) return convoke::demangle(symbol).value_or(SymbolName{}).pointer_size;
    if (symbol.contains("__thiscall") || symbol.contains("__stdcall") || symbol.contains("__fastcall")) return 4;
    if (!llvm::all_of(symbol, is_symbol_character) || symbol.empty() || symbol.contains("@@")) return 0;
    if (symbol.contains('@')) return 4;
    // On x86-32 every C name starts with an underscore, but elsewhere some do too.
    if (!symbol.starts_with("_")) return 8;
    return is_caller && llvm::is_contained({"_main", "_wmain"}, symbol) ? 4 : 0;
}

std::optional<LinkMessage> read_microsoft_message(StringRef line) {
    for (std::size_t at = line.find("LNK"); at != line.npos; at = line.find("LNK", at + 1)) {
        const StringRef code = line.substr(at + 3, 4);
        const StringRef sentence = line.substr(at + 7);
        if (!sentence.empty() && !StringRef(" :\t").contains(sentence.front())) continue;
        if (code == "2019" || code == "2001") return read_unresolved(line.take_front(at), sentence, code != "2001");
        if (code == "1112" || code == "4272") return read_conflict(line.take_front(at), sentence);
    }
    return std::nullopt;
}

}  // namespace convoke

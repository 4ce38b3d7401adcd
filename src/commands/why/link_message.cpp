// The messages of GNU ld, gold, lld and Apple's ld.

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "commands/why/link_log.hpp"

namespace convoke {
namespace {

using llvm::StringRef;
using MessageKind = LinkMessage::Kind;
using Family = Platform::Family;

/// "undefined reference" in the translations that come with binutils, and in German.
constexpr auto gnu_phrases = std::to_array<StringRef>({"undefined reference to",
                                                       "неопределена отпратка",
                                                       "udefineret reference",
                                                       "sin definir",
                                                       "määrittelemätön viite",
                                                       "référence indéfinie",
                                                       "\" non définie",
                                                       "gan sainmhíniú",
                                                       "tidak terdefinisi",
                                                       "riferimento non definito",
                                                       "に対する定義されていない参照",
                                                       "referência não definida",
                                                       "referință nedefinită",
                                                       "неопределённая ссылка",
                                                       "недефинисана упута",
                                                       "tanımsız başvuru",
                                                       "невизначене посилання",
                                                       "chưa xác định",
                                                       "未定义的引用",
                                                       "undefinierter Verweis auf",
                                                       "icht definierter Verweis auf"});

StringRef after(StringRef line, StringRef phrase) { return line.split(phrase).second; }

/// The last of the parts that colons separate, which is where a message names its file.
StringRef last_part(StringRef text) {
    text = text.rtrim(": ");
    const std::size_t at = text.rfind(": ");
    return (at == text.npos ? text : text.substr(at + 2)).trim(" '`\"");
}

StringRef between_quotes(StringRef text) {
    const std::size_t open = text.find_first_of("`'\"");
    const std::size_t close = text.find_last_of("'\"");
    return open == text.npos || close == text.npos || close <= open ? "" : text.slice(open + 1, close).trim();
}

/// What the linker's own name, and the paths on its line, tell.
Platform platform_in(StringRef prefix) {
    Platform platform;
    for (const StringRef mark : {"-w64-mingw32", "-w64-windows", "-linux-", "-none-eabi", "-unknown-elf"}) {
        const std::size_t at = prefix.find(mark);
        if (at == prefix.npos) continue;
        const StringRef head = prefix.take_front(at);
        platform = platform_named(head.substr(head.find_last_of("/\\ ") + 1));
        platform.family = mark.starts_with("-w64") ? Family::windows : Family::elf;
        // The linker for x86-64 also serves `-m32`.
        if (platform.processor == "x86-64" && platform.family == Family::elf) platform = {.family = Family::elf};
        return platform;
    }
    if (prefix.contains("lld-link") || prefix.contains_insensitive("mingw")) platform.family = Family::windows;
    if (prefix.contains("ld64")) platform.family = Family::apple;
    if (prefix.contains("/usr/bin/ld")) platform.family = Family::elf;
    return platform;
}

LinkMessage read_gnu(StringRef line, std::size_t phrase) {
    const std::size_t colon = line.take_front(phrase).rfind(": ");
    const StringRef before = line.take_front(colon == line.npos ? 0 : colon);
    StringRef sentence = line.substr(colon == line.npos ? 0 : colon + 2).split(", version ").first;
    LinkMessage message{.platform = platform_in(before)};
    if (sentence.consume_front("undefined reference to symbol ")) message.kind = MessageKind::indirect;
    // lld has no quotes, and names the option that would silence it.
    const std::size_t option = sentence.find(" [--no-allow");
    if (const std::size_t end = sentence.find("' ["); option == sentence.npos && end != sentence.npos)
        sentence = sentence.take_front(end + 1);
    message.symbol =
        option != sentence.npos ? after(sentence.take_front(option), "reference to ") : between_quotes(sentence);
    StringRef place = before;
    if (!place.consume_back(": error")) place.consume_back(": warning");
    place = last_part(place);
    // The source file may follow the object: `main.o:main.c`.
    for (const StringRef end : {".o:", ".obj:", "):"}) {
        if (const std::size_t at = place.find(end); at != place.npos) place = place.take_front(at + end.size() - 1);
    }
    message.file = place.take_front(std::min(place.find(":("), place.find(":function "))).str();
    return message;
}

LinkMessage read_lld(StringRef before, StringRef name) {
    LinkMessage message{.linker = Linker::lld, .platform = platform_in(before)};
    name = name.split('\t').first.split(", version ").first.trim();
    if (name.ends_with("proj]")) name = name.rsplit(" [").first;
    message.is_import = name.consume_front("__declspec(dllimport) ");
    if (message.is_import || name.contains("__cdecl") || name.contains("call "))
        message.platform.family = Family::windows;
    if (message.platform.family == Family::windows) message.platform.pointer_size = windows_pointer_size(name, false);
    const bool is_cut =
        name.count('(') > name.count(')') || name.ends_with("__cdecl") || name == "__declspec(dllimport)";
    if (!is_cut) message.symbol = name.str();
    return message;
}

/// `  "_f", referenced from:`, or without the quotes in Xcode 15.
LinkMessage read_apple(StringRef before) {
    const std::size_t indent = before.rfind("  ");
    const StringRef name =
        before.ends_with("\"") ? between_quotes(before) : before.substr(indent == before.npos ? 0 : indent).trim();
    return {.linker = Linker::apple, .symbol = name.str(), .platform = {.family = Family::apple}};
}

LinkMessage about_file(MessageKind kind, StringRef file, StringRef line, StringRef processor = "") {
    StringRef words = line;
    for (const StringRef label : {"error: ", "warning: ", "ld: ", "ld.bfd: ", "ld.exe: "}) {
        if (words.contains(label)) words = after(words, label);
    }
    LinkMessage message{.kind = kind,
                        .file = file.trim(" '`\",").str(),
                        .words = words.trim().str(),
                        .platform = platform_named(processor.trim(" '\"():"))};
    message.platform.complete(platform_in(line.take_front(line.find(": "))));
    return message;
}

std::optional<LinkMessage> read_file_fault(StringRef line) {
    const auto has = [&](StringRef phrase) { return line.contains(phrase); };
    const auto file_before = [&](StringRef phrase) { return last_part(line.split(phrase).first); };
    constexpr MessageKind wrong = MessageKind::wrong_architecture;
    if (has(" uses VFP register arguments")) {
        // One of the two is the output, and nothing tells which.
        return about_file(MessageKind::float_abi, "", line);
    }
    if (has("incompatible Tag_ABI_VFP_args"))
        return about_file(MessageKind::float_abi, file_before(": incompatible Tag"), line);
    if (has("can't link") && has("-float modules"))
        return about_file(MessageKind::float_abi, file_before(": can't link"), line);
    if (has("different floating-point ABI"))
        return about_file(MessageKind::float_abi, file_before(": cannot link"), line);
    if (has(" architecture of input file ")) {
        return about_file(wrong, after(line, "input file ").split(" is incompatible").first, line,
                          after(line, "incompatible with ").split(' ').first);
    }
    if (has(" has architecture ") && has(" which is incompatible")) {
        return about_file(wrong, file_before(" has architecture "), line, after(line, "target architecture "));
    }
    if (has(" is incompatible with ") && has("lld"))
        return about_file(wrong, file_before(" is incompatible with "), line, after(line, "incompatible with "));
    if (has(": machine type ") && has(" conflicts with "))
        return about_file(wrong, file_before(": machine type "), line, after(line, "conflicts with "));
    for (const StringRef phrase :
         {": error adding symbols: file in wrong format", ": error adding symbols: File in wrong format",
          ": incompatible target", ": unsupported ELF machine number"}) {
        if (has(phrase)) return about_file(wrong, file_before(phrase), line);
    }
    if (has("skipping incompatible "))
        return about_file(MessageKind::skipped_file, after(line, "skipping incompatible ").split(" wh").first, line);
    if (has("ignoring file ")) {
        for (const StringRef phrase : {"required architecture ", "being linked ", ", building for "}) {
            const StringRef processor = after(line, phrase).split(' ').first;
            if (has(phrase))
                return about_file(MessageKind::skipped_file,
                                  after(line, "ignoring file ").split(", ").first.split("': ").first, line,
                                  processor.substr(processor.find('-') + 1));
        }
    }
    for (const StringRef phrase : {"cannot find -l", "unable to find library -l", "library not found for -l"}) {
        if (has(phrase))
            return about_file(MessageKind::missing_library,
                              after(line, phrase).take_until([](char c) { return c == ' '; }).rtrim(':'), line);
    }
    return std::nullopt;
}

}  // namespace

bool is_symbol_character(char c) { return llvm::isAlnum(c) || c == '_' || c == '@' || c == '$' || c == '?'; }

Platform platform_named(StringRef name) {
    const std::string lower = name.lower();
    const auto has = [&](std::initializer_list<StringRef> parts) {
        return llvm::any_of(parts, [&](StringRef part) { return StringRef(lower).contains(part); });
    };
    if (has({".o", ".so", "/"})) return {};
    if (has({"x86-64", "x86_64", "x64", "amd64"})) return {.processor = "x86-64", .pointer_size = 8};
    if (has({"aarch64", "arm64"})) return {.processor = "aarch64", .pointer_size = 8};
    if (has({"386", "686", "x86"})) return {.processor = "x86-32", .pointer_size = 4};
    if (has({"arm", "thumb"})) return {.processor = "arm", .pointer_size = 4};
    return {};
}

std::optional<LinkMessage> read_message(StringRef line) {
    if (std::optional<LinkMessage> message = read_microsoft_message(line)) return message;
    const bool is_english = llvm::isASCII(line);
    for (const StringRef phrase : gnu_phrases) {
        const std::size_t at = is_english && !llvm::isASCII(phrase) ? line.npos : line.find(phrase);
        if (at != line.npos && line.find_first_of("`'\"[") != line.npos) return read_gnu(line, at);
        if (at != line.npos && line.rtrim().ends_with(phrase)) return LinkMessage{};
    }
    for (const StringRef phrase :
         {"undefined symbol:", "undefined hidden symbol:", "undefined protected symbol:", "Undefined symbol:",
          "undefined reference due to --no-allow-shlib-undefined:", "undefined reference:"}) {
        if (line.contains(phrase)) return read_lld(line.split(phrase).first, after(line, phrase));
    }
    if (line.contains(", referenced from:")) return read_apple(line.split(", referenced from:").first);
    if (line.contains(" by linking to") && line.contains_insensitive("resolving ")) {
        const auto [wanted, found] = line.substr(line.find_insensitive("resolving ") + 10).split(" by linking to");
        if (found.trim().empty()) return LinkMessage{};
        return LinkMessage{.kind = MessageKind::fixed_up,
                           .linker = Linker::lld,
                           .symbol = wanted.trim().str(),
                           .hints = {{found.trim().take_while(is_symbol_character).str()}},
                           .platform = {Family::windows, "x86-32", 4}};
    }
    if (line.contains("hidden symbol ") && line.contains(" is referenced by DSO")) {
        const auto [name, file] = after(line, "hidden symbol ").split(" is referenced by DSO").first.rsplit(" in ");
        const std::string symbol = between_quotes(name).str();
        return LinkMessage{.kind = MessageKind::hidden,
                           .symbol = symbol,
                           .hints = {{symbol, file.str()}},
                           .platform = {.family = Family::elf}};
    }
    return read_file_fault(line);
}

}  // namespace convoke

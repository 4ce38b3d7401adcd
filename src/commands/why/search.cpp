#include "commands/why/search.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/Magic.h>

#include <filesystem>
#include <set>

#include "common/input_error.hpp"
#include "common/progress.hpp"

namespace convoke {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;
using Family = Platform::Family;

/// Kept for each wanted name, of those that only share its last identifier. Exact and near ones are all kept.
constexpr std::size_t max_namesakes = 4;

bool is_identifier_character(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }

/// Calls `visit` with each identifier in a decorated name, and with some strings that are none.
template <typename Visit>
void for_each_identifier(StringRef symbol, Visit visit) {
    symbol.consume_front("__imp_");
    if (symbol.ltrim("_@").starts_with("Z") && symbol.take_front(3).contains("_Z")) {
        for (std::size_t at = 0; at < symbol.size(); ++at) {
            StringRef rest = symbol.substr(at);
            std::size_t length = 0;
            if (llvm::isDigit(symbol[at]) && !rest.consumeInteger(10, length) && length <= rest.size())
                visit(rest.take_front(length));
        }
    }
    const bool is_special = symbol.starts_with("??");
    for (bool is_first = true; !symbol.empty(); is_first = false) {
        const StringRef word = symbol.take_while(is_identifier_character);
        symbol = symbol.substr(word.size() + 1);
        if (word.empty()) continue;
        visit(word);
        if (is_first || word.starts_with("_")) visit(word.drop_front(word.starts_with("_") ? 1 : 0));
        // A code for a constructor or an operator comes before the class: `??0K`, `??_7K`.
        if (is_special) visit(word.substr(word.starts_with("_") ? 2 : 1));
    }
}

/// False for the words that a C++ name may have a code for.
bool is_spelled(StringRef word) {
    return !llvm::is_contained(
        {"std",      "const",        "class",         "struct",        "unsigned",       "char",        "int",
         "long",     "double",       "float",         "allocator",     "string",         "ostream",     "istream",
         "iostream", "basic_string", "basic_ostream", "basic_istream", "basic_iostream", "char_traits", "__cxx11",
         "__1"},
        word);
}

/// An identifier that every symbol for this name contains. Empty when there is none.
std::string key_of(const SymbolName& parts) {
    const std::string_view identifier = last_identifier(parts.name);
    if (!identifier.empty() && (parts.scheme == Scheme::c || is_spelled(identifier))) return std::string(identifier);
    // A free operator has none, but its parameters have.
    StringRef longest;
    for (StringRef rest = parts.parameters; !rest.empty();) {
        const StringRef word = rest.take_while(is_identifier_character);
        rest = rest.substr(word.size() + 1);
        if (is_spelled(word) && word.size() > longest.size()) longest = word;
    }
    return longest.str();
}

/// Whether a linker takes names from the file, though it has no machine code.
bool is_stand_in(const fs::path& path) {
    using llvm::file_magic;
    file_magic magic;
    std::error_code error;
    return llvm::is_contained({".tbd", ".o", ".obj", ".bc"}, path.extension().string()) &&
           fs::is_regular_file(path, error) && !llvm::identify_magic(path.string(), magic) &&
           (magic == file_magic::tapi_file || magic == file_magic::bitcode || magic == file_magic::coff_cl_gl_object);
}

std::vector<std::string> list_files(const std::vector<std::string>& against, std::set<std::string>& named) {
    std::vector<std::string> files;
    std::set<fs::path> seen;
    std::error_code error;
    for (const std::string& path : against) {
        if (!fs::is_directory(path, error)) {
            named.insert(path);
            if (seen.insert(fs::weakly_canonical(path, error)).second || error) files.push_back(path);
            continue;
        }
        std::set<std::string> inside;
        for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error), end;
             entry != end; entry.increment(error)) {
            if (Binary::is_binary(entry->path()) || is_stand_in(entry->path())) inside.insert(entry->path());
        }
        // `libx.so` sorts before the `libx.so.1` that it links to.
        for (const std::string& file : inside) {
            if (seen.insert(fs::weakly_canonical(file, error)).second) files.push_back(file);
        }
        if (inside.empty())
            throw InputError(fmt::format(
                "the folder '{}' holds no library or object file. Give the folder that the build writes to.", path));
    }
    return files;
}

class Search {
public:
    explicit Search(std::span<Wanted> wanted) {
        for (Wanted& entry : wanted) {
            for (const WantedName& name : entry.names) {
                std::vector<Wanted*>& sharers = by_key_[key_of(name.parts)];
                if (sharers.empty() || sharers.back() != &entry) sharers.push_back(&entry);
                by_source_[without_library_marks(name.parts.name)].insert(&entry);
            }
        }
    }

    void read(const Binary& binary) {
        const bool wants_operators = by_key_.contains("");
        for (const Symbol& symbol : binary.symbols()) {
            const StringRef name = symbol.name;
            bool is_hit = false;
            for_each_identifier(name, [&](StringRef word) { is_hit |= !word.empty() && by_key_.contains(word); });
            const bool is_operator = wants_operators && (name.contains("_Z") || name.contains("??"));
            if (is_hit || is_operator) consider(binary, symbol);
        }
    }

private:
    void consider(const Binary& binary, const Symbol& symbol) {
        const Member& member = binary.members()[symbol.member];
        // Names are decorated alike on the processors that have no target of their own.
        const Target target =
            member.target.value_or(*find_target(binary.format() == FileFormat::elf    ? "x86_64-linux-gnu"
                                                : binary.format() == FileFormat::coff ? "x86_64-windows-msvc"
                                                                                      : "arm64-apple-macos"));
        Definition definition{.parts = read_symbol(symbol.name, target, symbol.is_export_name),
                              .symbol = symbol.name,
                              .place = member.name.empty() || binary.kind() == FileKind::import_library
                                           ? binary.path()
                                           : fmt::format("{}({})", binary.path(), member.name),
                              .path = binary.path(),
                              .kind = binary.kind(),
                              .platform = platform_of(target),
                              .processor = member.processor,
                              .visibility = symbol.visibility,
                              .is_function = symbol.is_function};
        if (!member.target) definition.platform = {definition.platform.family, "another"};
        const auto same = by_source_.find(without_library_marks(definition.parts.name));
        if (same != by_source_.end()) {
            if (symbol.is_export_name && symbol.is_function) read_code(binary, symbol, definition);
            for (Wanted* wanted : same->second) add(*wanted, definition);
        }
        const auto namesakes = by_key_.find(last_identifier(definition.parts.name));
        if (namesakes == by_key_.end() || symbol.visibility != Visibility::exported || namesakes->first().empty())
            return;
        // Every wanted name with this key has been offered the same ones.
        if (++offered_[namesakes->first()] > max_namesakes && !definition.parts.is_free) return;
        for (Wanted* wanted : namesakes->second) {
            if (same == by_source_.end() || !same->second.contains(wanted)) add(*wanted, definition);
        }
    }

    static void read_code(const Binary& binary, const Symbol& symbol, Definition& definition) {
        if (definition.processor != "x86-32" || definition.parts.convention != Convention::unspecified) return;
        if (const std::optional<CodeEvidence> code = binary.evidence(symbol).code) {
            definition.callee_pops = code->callee_pops;
            definition.reads_registers = !code->reads.empty() && code->reads.front().reg;
        }
    }

    static void add(Wanted& wanted, const Definition& definition) {
        if (definition.visibility != Visibility::undefined) {
            wanted.definitions.push_back(definition);
        } else if (StringRef(wanted.message->file).contains(fs::path(definition.path).filename().string())) {
            wanted.referrer = definition.platform;
        }
    }

    llvm::StringMap<std::vector<Wanted*>> by_key_;
    llvm::StringMap<std::set<Wanted*>> by_source_;
    llvm::StringMap<std::size_t> offered_;
};

std::vector<WantedName> readings_of(const std::string& text, const LinkMessage& message) {
    std::vector<WantedName> names;
    if (is_declaration(text)) {
        const auto has = [&](StringRef part) { return StringRef(text).contains(part); };
        const bool is_typed_data = !has("(") && has(" ") && !has(" for ");
        const bool is_microsoft =
            message.linker == Linker::microsoft || has("__cdecl") || has("call ") ||
            (message.platform.family == Family::windows && message.linker == Linker::lld && is_typed_data);
        names.push_back({read_declaration(text, is_microsoft ? Scheme::microsoft : Scheme::itanium), message.platform});
        if (names.back().parts.argument_bytes) names.back().platform.complete({Family::windows, "x86-32", 4});
        return names;
    }
    // One target for each way to decorate names.
    for (const char* triple : {"x86_64-linux-gnu", "i686-windows-gnu", "x86_64-windows-gnu", "arm64-apple-macos"}) {
        const Target& target = *find_target(triple);
        const Family family = platform_of(target).family;
        const std::uint32_t pointer_size = family == Family::windows ? target.pointer_size() : 0;
        if (message.platform.contradicts({family, {}, pointer_size})) continue;
        // GNU ld drops the target's underscore from what it prints, and so does lld for Apple's when it demangles.
        const bool is_dropped =
            ((message.linker == Linker::gnu || (message.is_undecorated && !text.starts_with('_'))) &&
             target.is_win32() && !text.starts_with('@') && !text.starts_with('?')) ||
            (target.system == System::apple && message.linker == Linker::lld && !text.starts_with('_'));
        const std::string symbol = is_dropped ? "_" + text : text;
        WantedName name{read_symbol(symbol, target), message.platform};
        const StringRef count = StringRef(symbol).rsplit('@').second;
        const bool has_count = !symbol.starts_with('?') && !count.empty() && llvm::all_of(count, llvm::isDigit);
        const bool needs_prefix =
            (target.is_win32() || target.system == System::apple) && name.parts.scheme == Scheme::c;
        if ((has_count && !name.parts.argument_bytes) || (needs_prefix && name.parts.name == name.parts.symbol))
            continue;
        if (target.system == System::apple && message.linker == Linker::gnu) continue;
        if (target.system != System::windows && symbol.starts_with("__imp_")) continue;
        name.platform.complete({family, target.is_win32() ? "x86-32" : "", pointer_size});
        if (name.parts.pointer_size == 0 || name.parts.pointer_size == target.pointer_size())
            names.push_back(std::move(name));
    }
    if (names.empty()) names.push_back({{.symbol = text, .name = text}, message.platform});
    return names;
}

}  // namespace

Platform platform_of(const Target& target) {
    const Family family = target.system == System::windows ? Family::windows
                          : target.system == System::apple ? Family::apple
                                                           : Family::elf;
    return {family, architecture_facts(target.architecture).name, target.pointer_size()};
}

std::string_view last_identifier(std::string_view source) {
    StringRef name = source;
    if (const std::size_t at = name.rfind("operator");
        at != name.npos && at + 8 < name.size() && !is_identifier_character(name[at + 8]))
        name = name.take_front(at);
    name = name.split('`').first;
    std::size_t end = name.size();
    for (int depth = 0; end > 0 && (depth > 0 || !is_identifier_character(name[end - 1])); --end) {
        depth += name[end - 1] == '>' ? 1 : name[end - 1] == '<' ? -1 : 0;
    }
    std::size_t start = end;
    while (start > 0 && is_identifier_character(name[start - 1])) --start;
    return name.slice(start, end) == "std" ? "" : name.slice(start, end);
}

Wanted wanted_by(const LinkMessage& message) {
    Wanted wanted{&message, readings_of(message.symbol, message)};
    for (WantedName& name : wanted.names) name.parts.is_import |= message.is_import;
    // Where the name's end is not marked, each beginning may be it.
    constexpr std::size_t longest_run = 128;
    for (std::size_t size = std::min(message.symbol.size(), longest_run); message.may_run_on && size-- > 2;) {
        llvm::append_range(wanted.names, readings_of(message.symbol.substr(0, size), message));
    }
    for (const LinkerHint& hint : message.hints) {
        for (WantedName& reading : readings_of(hint.symbol, message)) {
            wanted.definitions.push_back(
                {.parts = std::move(reading.parts),
                 .symbol = hint.symbol,
                 .place = hint.file,
                 .path = hint.file,
                 .platform = reading.platform,
                 .visibility = message.kind == LinkMessage::Kind::hidden ? Visibility::hidden : Visibility::exported});
        }
    }
    return wanted;
}

void search_files(std::span<Wanted> wanted, const WhyRequest& request, WhyReport& report) {
    std::set<std::string> named;
    const std::vector<std::string> files = list_files(request.against, named);
    Search search(wanted);
    Progress progress;
    for (const std::string& path : files) {
        progress.show("searching files", static_cast<std::size_t>(&path - files.data()), files.size());
        try {
            for (const Binary& slice : Binary::open(path)) {
                // Nothing links against a program that merely lies in the build folder.
                if (slice.kind() != FileKind::executable || named.contains(path)) search.read(slice);
            }
            ++report.files_searched;
        } catch (const BinaryError& error) {
            if (named.contains(path)) throw;
            report.warnings.emplace_back(error.what());
            // GCC's intermediate code comes in an ELF file, and anyone's may come in an archive.
            if (is_stand_in(path) || StringRef(error.what()).contains("intermediate code")) report.unread_file = path;
        }
    }
}

}  // namespace convoke

#include "commands/why/link_log.hpp"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <tuple>

namespace convoke {
namespace {

using llvm::StringRef;
using MessageKind = LinkMessage::Kind;

constexpr std::size_t max_hints = 16;

/// The file in `/usr/bin/ld: main.o`.
std::string after_colons(StringRef text) { return (text.contains(": ") ? text.rsplit(": ").second : text).str(); }

/// Reads what the lines after a message add to it.
class Sequel {
public:
    explicit Sequel(LinkMessage& message) : message_(message) {}

    void read(StringRef line) {
        ++distance_;
        if (line.contains(">>> ")) {
            read_lld(line.split(">>> ").second.trim());
        } else if (message_.kind == MessageKind::indirect && line.contains(": error adding symbols: DSO missing")) {
            message_.hints = {{message_.symbol, after_colons(line.split(": error adding").first)}};
        } else if (message_.linker == Linker::apple) {
            read_apple(line.trim());
        } else if (message_.linker == Linker::microsoft) {
            read_microsoft(line.split(" [").first.substr(line.take_front(8).find('>') + 1));
        }
    }

private:
    void hint(StringRef symbol, StringRef file = "") {
        if (!symbol.empty() && message_.hints.size() < max_hints) message_.hints.push_back({symbol.str(), file.str()});
    }

    void read_lld(StringRef text) {
        if (text.consume_front("did you mean to declare ")) {
            hint(text.rsplit(" as extern").first);
        } else if (text.consume_front("did you mean: ")) {
            text.consume_front("extern \"C\" ");
            hint(text);
        } else if (text.consume_front("defined in: ")) {
            if (!message_.hints.empty()) message_.hints.back().file = text.str();
        } else if (text.consume_front("referenced by ") || text.contains(":(")) {
            const auto [file, caller] = text.split(":(");
            if (message_.file.empty() || distance_ == 2) message_.file = file.str();
            Platform& platform = message_.platform;
            if (platform.family == Platform::Family::windows && platform.pointer_size == 0 && caller.ends_with(")")) {
                platform.pointer_size = windows_pointer_size(caller.drop_back(), true);
            }
        }
    }

    void read_apple(StringRef text) {
        if (text.consume_front("NOTE: found '")) {
            const auto [symbol, rest] = text.split("' in ");
            hint(symbol, rest.split(", declaration").first);
        } else if (distance_ == 1) {
            message_.file = text.rsplit(" in ").second.str();
        }
    }

    /// "Hint on symbols that are defined and could potentially match:", in any language, and then one name a line.
    void read_microsoft(StringRef line) {
        const bool is_indented = line.starts_with("  ");
        line = line.trim();
        if (distance_ == 1) {
            is_listing_ = is_indented && line.ends_with(":");
        } else if (is_listing_ && is_indented && line.ends_with(")") && line.starts_with("\"")) {
            hint(line.rsplit('(').second.drop_back(line.contains('(') ? 1 : 0));
        } else if (is_listing_ && is_indented && llvm::all_of(line, is_symbol_character)) {
            hint(line);
        } else {
            is_listing_ = false;
        }
    }

    LinkMessage& message_;
    std::size_t distance_ = 0;
    bool is_listing_ = false;
};

/// A log of one link says in some lines what holds for all. One of several links may not.
void share_platform(std::vector<LinkMessage>& messages) {
    Platform shared;
    for (const LinkMessage& message : messages) {
        if (shared.contradicts(message.platform)) return;
        shared.complete(message.platform);
    }
    for (LinkMessage& message : messages) message.platform = shared;
}

std::vector<LinkMessage> without_repeats(std::vector<LinkMessage> messages) {
    std::map<std::tuple<std::string, bool, Platform>, std::size_t> seen;
    std::vector<LinkMessage> distinct;
    for (LinkMessage& message : messages) {
        const std::string& subject = !message.symbol.empty() ? message.symbol
                                     : !message.file.empty() ? message.file
                                                             : message.words;
        const auto [known, is_new] = seen.try_emplace({subject, message.is_import, message.platform}, distinct.size());
        if (is_new) {
            distinct.push_back(std::move(message));
        } else if (distinct[known->second].hints.empty()) {
            distinct[known->second].hints = std::move(message.hints);
        }
    }
    return distinct;
}

}  // namespace

bool Platform::contradicts(const Platform& other) const {
    const auto differ = [](const auto& a, const auto& b) {
        const std::remove_cvref_t<decltype(a)> unknown{};
        return a != unknown && b != unknown && a != b;
    };
    return differ(family, other.family) || differ(processor, other.processor) ||
           differ(pointer_size, other.pointer_size);
}

void Platform::complete(const Platform& other) {
    if (contradicts(other)) return;
    if (family == Family::unknown) family = other.family;
    if (processor.empty()) processor = other.processor;
    if (pointer_size == 0) pointer_size = other.pointer_size;
}

std::vector<LinkMessage> read_link_log(std::string_view log) {
    std::vector<LinkMessage> messages;
    std::optional<Sequel> sequel;
    Platform apple;
    // GNU ld names the object once, and then only source files.
    std::string object;
    for (const auto& [text, number] : restore_lines(log)) {
        const StringRef line = text;
        if (line.contains("symbols for architecture ")) apple = platform_named(line.rsplit(' ').second);
        std::optional<LinkMessage> message = read_message(line);
        if (!message) {
            const StringRef place = line.take_front(line.find_insensitive(": in function "));
            if (place.size() < line.size()) object = after_colons(place);
            if (sequel) sequel->read(line);
            continue;
        }
        sequel.reset();
        if (message->symbol.empty() && message->kind < MessageKind::wrong_architecture) continue;
        if (message->linker == Linker::apple) message->platform.complete(apple);
        const bool names_object = llvm::any_of(std::array{".o", ".so", ".a("},
                                               [&](StringRef mark) { return StringRef(message->file).contains(mark); });
        if (message->linker == Linker::gnu && message->kind == MessageKind::unresolved && !names_object &&
            !object.empty())
            message->file = object;
        message->line = number;
        sequel.emplace(messages.emplace_back(std::move(*message)));
    }
    share_platform(messages);
    return without_repeats(std::move(messages));
}

}  // namespace convoke

#include "commands/emit/listing.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "commands/emit/unwind.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace convoke::listing {
namespace {

using fmt::format;
using isa::Purpose;

constexpr std::string_view indent = "    ";
constexpr std::size_t comment_column = 48;

/// Only block comments mean the same to every assembler, and to the C preprocessor.
std::string inside_comment(std::string_view text) {
    std::string safe;
    for (const char c : printable(text)) {
        if ((c == '/' && safe.ends_with('*')) || (c == '*' && safe.ends_with('/'))) safe += ' ';
        safe += c;
    }
    return safe;
}

std::string block_comment(std::string_view text, std::string_view margin = "") {
    std::string comment = format("{}/*\n", margin);
    const std::string safe = inside_comment(llvm::StringRef(text).rtrim());
    for (const llvm::StringRef line : llvm::split(safe, '\n')) {
        comment += format("{} *{}{}\n", margin, line.empty() || line.starts_with(" ") ? "" : " ", line.str());
    }
    return comment + format("{} */\n", margin);
}

std::string join(const Lines& lines) {
    std::string text;
    for (const std::string& line : lines) text += format("{}{}\n", line.ends_with(':') ? "" : indent, line);
    return text;
}

std::string text_of(Block block, const Target& target) {
    std::string comment = format("/* {} */", inside_comment(block.comment));
    std::ranges::replace(comment, '\n', ' ');
    std::string& first = block.lines.front();
    // Clang's parser for RISC-V takes no block comment after an operand.
    if (target.architecture == Architecture::riscv64 || first.starts_with('.') || first.ends_with(':') ||
        indent.size() + first.size() >= comment_column || comment_column + comment.size() > text_columns + 20) {
        block.lines.insert(block.lines.begin(), comment);
    } else {
        first = format("{:{}}{}", first, comment_column - indent.size(), comment);
    }
    return join(block.lines);
}

bool is_in_body(const Block& block) { return block.purpose >= Purpose::keep && block.purpose < Purpose::restore; }

std::string code_of(const Bridge& bridge, const Stub& stub, std::span<const Block> blocks, Style style) {
    std::string text;
    bool was_in_body = false;
    for (const Block& block : blocks) {
        if (is_in_body(block) != std::exchange(was_in_body, is_in_body(block)) && !text.empty()) {
            const bool is_marked = bridge.role == Role::callee;
            if (is_marked && !was_in_body) text += format("{}/* END OF BODY */\n", indent);
            text += '\n';
            if (is_marked && was_in_body) {
                const BodyGuide guide = guide_to_body(bridge, stub, style);
                text += join(guide.names) + block_comment(guide.text, indent);
            }
        }
        text += text_of(block, bridge.target());
    }
    return text;
}

std::string command_for(std::span<const Listing> listings, const Target& target) {
    std::vector<std::string> symbols;
    for (const Listing& listing : listings)
        symbols.insert(symbols.end(), {listing.bridge.defined.symbol, listing.bridge.called.symbol});
    return assembler_command(target, symbols);
}

void write_json(llvm::json::OStream& json, const Listing& listing) {
    write_text(json, "name", listing.name);
    if (!listing.error.empty()) return write_text(json, "error", listing.error);
    write_text(json, "as", name_of(listing.bridge.role));
    json.attributeObject("defines", [&] { write_call(json, listing.bridge.defined); });
    json.attributeObject("calls", [&] { write_call(json, listing.bridge.called); });
    write_objects(json, "steps", listing.blocks, [](llvm::json::OStream& inner, const Block& block) {
        write_text(inner, "comment", block.comment);
        write_texts(inner, "lines", block.lines);
    });
}

}  // namespace

Listing write_listing(const Bridge& bridge, Style style, std::size_t number) {
    const Stub stub = compile(bridge, style);
    const Unwinding unwinding(bridge, stub, style);
    Listing listing{.name = bridge.subject().function.name,
                    .bridge = bridge,
                    .blocks = blocks_of(bridge, stub, style, number, std::bind_front(&Unwinding::after, &unwinding))};
    listing.text = block_comment(introduce(bridge, unwinding.is_missing())) + join(open_function(bridge)) +
                   join(unwinding.start()) + join(open_syntax(bridge.target(), style)) +
                   code_of(bridge, stub, listing.blocks, style) + join(close_syntax(bridge.target(), style)) +
                   join(unwinding.end()) + join(close_function(bridge));
    listing.floats = floats_of(stub);
    return listing;
}

std::string file_text(std::span<const Listing> listings, const Target& target) {
    std::string text = format("/* Written by Convoke for {}. Assemble it with: {} FILE.s */\n", target.name,
                              command_for(listings, target));
    Floats floats = Floats::none;
    for (const Listing& listing : listings) floats = std::max(floats, listing.floats);
    text += join(open_file(target, floats));
    for (const Listing& listing : listings) {
        text += '\n';
        TextWriter refusal(false);
        refusal.paragraph({format("No listing for {}: {}", listing.name, listing.error)}, 1);
        text += listing.error.empty() ? listing.text : block_comment(refusal.text());
    }
    const Lines ending = close_file(target);
    return ending.empty() ? text : text + '\n' + join(ending);
}

std::string file_json(std::span<const Listing> listings, const Target& target) {
    return json_document([&](llvm::json::OStream& json) {
        write_text(json, "target", target.name);
        write_text(json, "assemble", command_for(listings, target));
        write_text(json, "assembly", file_text(listings, target));
        write_objects(json, "functions", listings, write_json);
    });
}

}  // namespace convoke::listing

#include "report/listing/listing.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "report/json.hpp"
#include "report/listing/commentary.hpp"
#include "report/listing/unwind.hpp"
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

void append(Lines& lines, Lines more) { std::ranges::move(more, std::back_inserter(lines)); }

std::string join(const Lines& lines) {
    std::string text;
    for (const std::string& line : lines) text += format("{}{}\n", line.ends_with(':') ? "" : indent, line);
    return text;
}

std::string text_of(Passage passage, const Target& target) {
    std::string comment = format("/* {} */", inside_comment(passage.comment));
    std::ranges::replace(comment, '\n', ' ');
    std::string& first = passage.lines.front();
    // Clang's parser for RISC-V takes no block comment after an operand.
    if (target.architecture == Architecture::riscv64 || first.starts_with('.') || first.ends_with(':') ||
        indent.size() + first.size() >= comment_column || comment_column + comment.size() > text_columns + 20) {
        passage.lines.insert(passage.lines.begin(), comment);
    } else {
        first = format("{:{}}{}", first, comment_column - indent.size(), comment);
    }
    return join(passage.lines);
}

std::vector<Passage> passages_of(const Bridge& bridge, const Stub& stub, Style style, std::size_t number,
                                 const Unwinding* unwinding) {
    std::vector<Passage> passages;
    int loops = 0;
    const auto label = [&](std::string_view kind) {
        return local_label(format("{}{}", kind, number), bridge.target());
    };
    const auto loop_label = [&] { return format("{}_{}", label("loop"), loops); };
    for (const Run& run : stub.runs) {
        Lines lines;
        for (const Instruction& instruction : run.instructions) {
            if (instruction.starts_loop) {
                ++loops;
                lines.push_back(loop_label() + ":");
            }
            if (instruction.flow == Instruction::Flow::onward) {
                lines.push_back(spell(instruction.mnemonic, instruction.operands));
            } else if (instruction.flow == Instruction::Flow::loop) {
                lines.push_back(spell(instruction.mnemonic, instruction.operands + loop_label()));
            } else {
                append(lines, spell_call(bridge, stub, run, instruction, label("table"), style));
            }
            if (unwinding != nullptr) append(lines, unwinding->after(run, instruction));
        }
        passages.push_back({run.purpose, run.argument, comment_on(bridge, stub, run), std::move(lines)});
    }
    return passages;
}

bool is_in_body(const Passage& passage) {
    return passage.purpose >= Purpose::keep && passage.purpose < Purpose::restore;
}

std::string code_of(const Bridge& bridge, const Stub& stub, std::span<const Passage> passages, Style style) {
    std::string text;
    bool was_in_body = false;
    for (const Passage& passage : passages) {
        if (is_in_body(passage) != std::exchange(was_in_body, is_in_body(passage)) && !text.empty()) {
            const bool is_marked = bridge.role == Role::callee;
            if (is_marked && !was_in_body) text += format("{}/* END OF BODY */\n", indent);
            text += '\n';
            if (is_marked && was_in_body) {
                const BodyGuide guide = guide_to_body(bridge, stub, style);
                text += join(guide.names) + block_comment(guide.text, indent);
            }
        }
        text += text_of(passage, bridge.target());
    }
    return text;
}

std::string command_for(std::span<const Listing> listings, const Target& target) {
    std::vector<std::string> symbols;
    for (const Listing& listing : listings)
        symbols.insert(symbols.end(), {listing.defined.symbol, listing.called.symbol});
    return assembler_command(target, symbols);
}

void write_side(llvm::json::OStream& json, llvm::StringRef key, const Call& call) {
    json.attributeBegin(key);
    write_call(json, call);
    json.attributeEnd();
}

void write_json(llvm::json::OStream& json, const Listing& listing) {
    write_text(json, "name", listing.name);
    if (!listing.error.empty()) return write_text(json, "error", listing.error);
    write_text(json, "as", name_of(listing.role));
    write_side(json, "defines", listing.defined);
    write_side(json, "calls", listing.called);
    json.attributeArray("steps", [&] {
        for (const Passage& passage : listing.passages) {
            json.object([&] {
                write_text(json, "comment", passage.comment);
                write_texts(json, "lines", passage.lines);
            });
        }
    });
}

}  // namespace

std::vector<Passage> sketch(const Bridge& bridge, Style style) {
    return passages_of(bridge, compile(bridge, style), style, 1, nullptr);
}

Listing write_listing(const Bridge& bridge, Style style, std::size_t number) {
    const Stub stub = compile(bridge, style);
    const Unwinding unwinding(bridge, stub, style);
    Listing listing{.name = bridge.subject().function.name,
                    .role = bridge.role,
                    .defined = bridge.defined,
                    .called = bridge.called,
                    .passages = passages_of(bridge, stub, style, number, &unwinding)};
    listing.text = block_comment(introduce(bridge, unwinding.is_missing())) + join(open_function(bridge)) +
                   join(unwinding.start()) + join(open_syntax(bridge.target(), style)) +
                   code_of(bridge, stub, listing.passages, style) + join(close_syntax(bridge.target(), style)) +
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
        json.attributeArray("functions", [&] {
            for (const Listing& listing : listings) json.object([&] { write_json(json, listing); });
        });
    });
}

}  // namespace convoke::listing

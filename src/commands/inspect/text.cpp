#include "report/text.hpp"

#include <fmt/format.h>

#include "commands/inspect/show.hpp"
#include "common/input_error.hpp"

namespace convoke {
namespace {

using fmt::format;

std::string listed(const std::vector<std::string>& words) { return format("{}", fmt::join(words, ", ")); }

std::string conventions_text(std::span<const Convention> conventions) { return listed(names_of(conventions)); }

std::string likely_text(const Inspection& function) {
    if (function.conventions.empty()) return function.member().target ? "none fits" : "unknown";
    if (!function.evidence.code && function.conventions.size() > 1) return "unknown";
    if (function.likely_count > 4) return "any";
    return conventions_text(std::span(function.conventions).first(function.likely_count));
}

std::string reads_text(const Inspection& function) {
    if (!function.evidence.code) return {};
    std::vector<std::string> words = registers_read(function);
    const CodeEvidence& code = *function.evidence.code;
    if (code.stack_read != 0) words.push_back(format("stack to +{}", code.stack_read));
    if (code.saves_variadic_registers) words.emplace_back("...");
    return words.empty() ? (code.is_complete ? "nothing" : "-") : listed(words);
}

void write_heading(TextWriter& out, const Inspection& function) {
    const Binary& binary = *function.binary;
    const Member& member = function.member();
    std::string text = format("{}: {} {} for {}", binary.path(), name_of(binary.format()), name_of(binary.kind()),
                              member.has_own_target() ? std::string(member.target->name) : member.platform());
    if (member.float_abi) text += format(", {} float", name_of(*member.float_abi));
    if (!out.text().empty()) out.blank_line();
    out.paragraph({text, style::strong});
}

void write_table(TextWriter& out, std::span<const Inspection> functions) {
    std::vector<Row> rows(1);
    for (const char* title : {"function", "pops", "reads", "likely convention"})
        rows[0].push_back({title, style::faint});
    std::size_t undecided = 0;
    for (const Inspection& function : functions) {
        const std::optional<std::uint32_t> pops = function.callee_pops();
        undecided += pops ? 0U : 1U;
        const bool is_named = !function.evidence.code && function.conventions.size() == 1;
        std::string verdict = pops || is_named ? likely_text(function) : "undecided: " + function.undecided();
        const std::string& forward = function.evidence.forwards_to;
        if (pops && !forward.empty()) verdict += format(" (in {})", forward.substr(0, forward.rfind('.')));
        rows.push_back({{function.symbol->name},
                        pops ? Styled{std::to_string(*pops)} : Styled{"?", style::warning},
                        {reads_text(function)},
                        {verdict}});
    }
    out.blank_line();
    out.table(rows);
    out.blank_line();
    out.paragraph(
        {format("{}{}. {} shows the evidence.", count_of(functions.size(), "function"),
                undecided != 0 ? format(", {} undecided", undecided) : "", setting_usage(Setting::function))});
}

std::string use_text(const Read& read) {
    if (read.float_size != 0) return format("a float of {}", count_of(read.float_size, "byte"));
    if (read.is_written_through || read.is_read_through)
        return read.is_written_through ? "a pointer, written through" : "a pointer, read through";
    return read.size > 1 ? count_of(read.size, "byte") : "";
}

void write_evidence(TextWriter& out, const Inspection& function) {
    const CodeEvidence& code = *function.evidence.code;
    const auto shown_by = [&](std::uint64_t address, const std::string& instruction) {
        return Styled{format("{:#x}  {}", shown_address(function, address), instruction), style::faint};
    };
    std::vector<Row> rows;
    for (const auto& [place, read, instruction] : function.reads) {
        rows.push_back({{"reads " + place}, {use_text(read)}, shown_by(read.address, instruction)});
    }
    if (!function.return_instruction.empty() && code.callee_pops) {
        rows.push_back(
            {{format("pops {}", *code.callee_pops)}, {}, shown_by(code.return_address, function.return_instruction)});
    }
    if (rows.empty()) return;
    out.blank_line();
    out.table(rows);
}

void write_details(TextWriter& out, const Inspection& function) {
    out.blank_line();
    out.paragraph({function.symbol->name, style::strong});
    std::vector<Row> rows;
    const auto add = [&](std::string key, const std::string& value) {
        if (!value.empty()) rows.push_back({{std::move(key), style::faint}, {value}});
    };
    add("declared as", function.declaration);
    add("member", function.member().name);
    add("forwards to", function.evidence.forwards_to);
    const auto likely = std::span(function.conventions).first(function.likely_count);
    add("convention", likely.empty() || !function.evidence.code ? likely_text(function) : conventions_text(likely));
    add("also fits", conventions_text(std::span(function.conventions).subspan(function.likely_count)));
    add("callee pops",
        function.callee_pops() ? count_of(*function.callee_pops(), "byte") : "undecided: " + function.undecided());
    if (const std::optional<CodeEvidence>& code = function.evidence.code) {
        const std::string reads = reads_text(function);
        add("reads", code->is_complete ? reads
                     : reads == "-"    ? "nothing that is certain"
                                       : reads + ", and perhaps more");
        add("may read", listed(function.possible_registers));
        const std::string pointer = result_pointer_of(function);
        add("result", code->never_returns         ? "it never returns"
                      : code->returns_x87 == true ? "on the x87 stack"
                      : code->returns_vector      ? "in the first vector register"
                      : !pointer.empty()          ? format("perhaps through a hidden pointer in {}", pointer)
                                                  : "");
    }
    for (const std::string& note : function.notes) add("note", note);
    out.table(rows);
    if (function.evidence.code) write_evidence(out, function);
}

}  // namespace

std::string inspect_text(std::span<const Inspection> functions, bool in_detail, bool use_colour) {
    TextWriter out(use_colour);
    while (!functions.empty()) {
        const auto other = std::ranges::find_if(functions, [&](const Inspection& function) {
            return function.binary != functions.front().binary ||
                   function.member().processor != functions.front().member().processor;
        });
        const std::span<const Inspection> group(functions.begin(), other);
        write_heading(out, group.front());
        if (in_detail) {
            for (const Inspection& function : group) write_details(out, function);
        } else {
            write_table(out, group);
        }
        functions = functions.subspan(group.size());
    }
    return out.text();
}

}  // namespace convoke

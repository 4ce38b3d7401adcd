#include "report/comparison.hpp"

#include <llvm/ADT/StringExtras.h>

#include "report/facts.hpp"

namespace convoke {
namespace {

using llvm::json::OStream;

void write_remarks(OStream& json, llvm::StringRef key, std::span<const Diff> diffs,
                   std::vector<Difference> Diff::* remarks) {
    json.attributeArray(key, [&] {
        for (const Diff& diff : diffs) {
            for (const Difference& remark : diff.*remarks) {
                json.object([&] {
                    write_text(json, "value", remark.value);
                    write_text(json, "message", remark.message);
                    if (!remark.why.empty()) write_text(json, "why", remark.why);
                    write_text(json, "function", diff.callee.function.name);
                });
            }
        }
    });
}

void write_transfer(OStream& json, const Transfer& transfer, const Call& sender) {
    constexpr auto contents = std::to_array<llvm::StringRef>({"garbage", "value", "address", "sign", "zero"});
    Piece place = transfer.place;
    place.extension = Extension::none;
    write_piece(json, place, sender.function.target.architecture);
    json.attribute("holds", contents.at(static_cast<std::size_t>(transfer.content)));
    if (!transfer.source) return;
    write_text(json, "of", label_of(sender, transfer.source));
    json.attribute("of_offset", transfer.source_offset);
}

void write_reading(OStream& json, const Diff& diff, const Reading& reading) {
    const bool is_result = reading.reader == result_id;
    write_text(json, "value", label_of(is_result ? diff.caller : diff.callee, reading.reader));
    json.attribute("intact", reading.is_intact);
    write_text(json, "receives", describe_received(diff, reading));
    write_objects(json, "bytes", reading.transfers, [&](OStream& inner, const Transfer& transfer) {
        write_transfer(inner, transfer, is_result ? diff.callee : diff.caller);
    });
}

}  // namespace

std::vector<const Reading*> readings_of(const Diff& diff) {
    const Comparison& comparison = diff.comparison;
    std::vector<const Reading*> readings;
    if (comparison.result_pointer) readings.push_back(&*comparison.result_pointer);
    for (const Reading& reading : comparison.params) readings.push_back(&reading);
    if (comparison.result) readings.push_back(&*comparison.result);
    return readings;
}

bool is_blamed(const Diff& diff, ValueId reader) {
    return std::ranges::any_of(diff.mismatches, [&](const Difference& remark) {
        return (reader == result_id ? remark.caller_value : remark.callee_value) == reader;
    });
}

std::string describe_belief(const Call& call) { return call.function.declaration + "\n" + describe_target(call); }

void write_remark(TextWriter& out, const Styled& label, const Difference& remark) {
    out.labelled(label, remark.message);
    if (remark.why.empty()) return;
    for (const llvm::StringRef line : llvm::split(remark.why, '\n')) out.paragraph({"= " + line.str()}, 2, 2);
}

void write_verdict(OStream& json, bool is_compatible, std::span<const Diff> diffs) {
    const auto drifting =
        std::ranges::find_if(diffs, [](const Diff& diff) { return diff.comparison.stack_drift != 0; });
    json.attribute("compatible", is_compatible);
    json.attribute("stack_drift", drifting == diffs.end() ? 0 : drifting->comparison.stack_drift);
    write_remarks(json, "mismatches", diffs, &Diff::mismatches);
    write_remarks(json, "notes", diffs, &Diff::notes);
}

void write_sides(OStream& json, const Diff& diff) {
    write_texts(json, "fixes", diff.fixes);
    write_objects(json, "readings", readings_of(diff),
                  [&](OStream& inner, const Reading* reading) { write_reading(inner, diff, *reading); });
    json.attributeObject("caller", [&] { write_call(json, diff.caller); });
    json.attributeObject("callee", [&] { write_call(json, diff.callee); });
}

}  // namespace convoke

#include "report/diff_json.hpp"

#include "declaration/places.hpp"
#include "report/json.hpp"

namespace convoke {
namespace {

using llvm::json::OStream;

void write_remarks(OStream& json, llvm::StringRef key, std::span<const Diff> diffs,
                   std::vector<Remark> Diff::* remarks) {
    json.attributeArray(key, [&] {
        for (const Diff& diff : diffs) {
            for (const Remark& remark : diff.*remarks) {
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

/// The keys that `diff` and `printf` share. Among several pairs, the drift is the first that is not 0.
void write_verdict(OStream& json, bool is_compatible, std::span<const Diff> diffs) {
    const auto drifting =
        std::ranges::find_if(diffs, [](const Diff& diff) { return diff.comparison.stack_drift != 0; });
    json.attribute("compatible", is_compatible);
    json.attribute("stack_drift", drifting == diffs.end() ? 0 : drifting->comparison.stack_drift);
    write_remarks(json, "mismatches", diffs, &Diff::mismatches);
    write_remarks(json, "notes", diffs, &Diff::notes);
}

void write_transfer(OStream& json, const Transfer& transfer, const Call& sender) {
    constexpr auto contents = std::to_array<llvm::StringRef>({"garbage", "value", "address", "sign", "zero"});
    const Piece& place = transfer.place;
    json.attribute("offset", place.offset);
    json.attribute("size", place.size);
    if (place.reg) {
        json.attribute("register", register_name(place.reg, sender.function.target.architecture));
    } else {
        json.attribute("stack", place.stack);
    }
    json.attribute("holds", contents.at(static_cast<std::size_t>(transfer.content)));
    if (!transfer.source) return;
    write_text(json, "of", label_of(sender, transfer.source));
    json.attribute("of_offset", transfer.source_offset);
}

void write_reading(OStream& json, const Diff& diff, const Reading& reading) {
    const bool is_result = reading.reader == result_id;
    json.object([&] {
        write_text(json, "value", label_of(is_result ? diff.caller : diff.callee, reading.reader));
        json.attribute("intact", reading.is_intact);
        write_text(json, "receives", describe_received(diff, reading));
        json.attributeArray("bytes", [&] {
            for (const Transfer& transfer : reading.transfers) {
                json.object([&] { write_transfer(json, transfer, is_result ? diff.callee : diff.caller); });
            }
        });
    });
}

void write_sides(OStream& json, const Diff& diff) {
    const Comparison& comparison = diff.comparison;
    write_texts(json, "fixes", diff.fixes);
    json.attributeArray("readings", [&] {
        if (comparison.result_pointer) write_reading(json, diff, *comparison.result_pointer);
        for (const Reading& reading : comparison.params) write_reading(json, diff, reading);
        if (comparison.result) write_reading(json, diff, *comparison.result);
    });
    for (const auto& [key, call] : {std::pair{"caller", &diff.caller}, std::pair{"callee", &diff.callee}}) {
        json.attributeBegin(key);
        write_call(json, *call);
        json.attributeEnd();
    }
}

void write_conversion(OStream& json, const FormatReport& report, const ConversionReport& conversion) {
    write_text(json, "conversion", conversion.text);
    json.attribute("position", conversion.position);
    write_text_or_null(json, "expects", conversion.expects);
    write_text_or_null(json, "argument", conversion.argument ? label_of(report.diff.caller, conversion.argument) : "");
    write_text(json, "verdict", name_of(conversion.verdict));
    write_text(json, "message", conversion.message);
    write_texts(json, "breaks_on", conversion.breaks_on);
    write_text_or_null(json, "fix", conversion.fix);
}

}  // namespace

std::string diff_json(const DiffReport& report) {
    return json_document([&](OStream& json) {
        write_verdict(json, report.is_compatible(), report.pairs);
        write_texts(json, "only_caller", report.only_caller);
        write_texts(json, "only_callee", report.only_callee);
        json.attributeArray("functions", [&] {
            for (const Diff& diff : report.pairs) {
                json.object([&] {
                    write_text(json, "name", diff.callee.function.name);
                    json.attribute("compatible", diff.is_compatible());
                    json.attribute("stack_drift", diff.comparison.stack_drift);
                    write_sides(json, diff);
                });
            }
            for (const Declaration& function : report.failed) write_call(json, Call{.function = function});
        });
    });
}

std::string printf_json(const FormatReport& report) {
    return json_document([&](OStream& json) {
        write_verdict(json, report.diff.is_compatible(), {&report.diff, 1});
        write_text(json, "function", report.function);
        write_text(json, "format", report.format);
        write_text(json, "library", report.library);
        json.attributeArray("conversions", [&] {
            for (const ConversionReport& conversion : report.conversions) {
                json.object([&] { write_conversion(json, report, conversion); });
            }
        });
        write_sides(json, report.diff);
    });
}

}  // namespace convoke

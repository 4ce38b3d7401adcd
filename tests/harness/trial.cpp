#include "harness/trial.hpp"

#include <fmt/format.h>

#include "harness/probe.hpp"

namespace convoke::harness {
namespace {

constexpr std::uint32_t header_size = SHARED_PRIVATE;

Script start(std::uint32_t function) {
    Script script;
    script.write(0, Bytes(header_size));
    script.step(STEP_ADDRESS, SHARED_BASE, 0);
    script.step(STEP_SYMBOL, SHARED_FUNCTION, function);
    return script;
}

void prepare_plain_call(Script& script, std::uint32_t target) {
    script.step(STEP_SYMBOL, SHARED_TARGET, target);
    script.write(SHARED_BEFORE, junk(IMAGE_SIZE));
    script.step(STEP_ADDRESS, SHARED_BEFORE + IMAGE_SP, SHARED_STACK);
}

/// What the code at each end keeps. The probe keeps nothing, and nobody keeps a void.
std::span<const Datum> kept_params(const Trial& trial) {
    return trial.receiving != nullptr ? std::span<const Datum>() : trial.subject.params;
}

std::span<const Datum> kept_result(const Trial& trial) {
    return {&trial.subject.result, trial.sending == nullptr && trial.subject.source.result ? 1U : 0U};
}

std::uint32_t kept_size(const Trial& trial) { return kept_size(kept_params(trial)) + kept_size(kept_result(trial)); }

/// The engine takes one off the count for each object that it constructs, so its own must cancel out.
/// The probe runs none of the destructors that are its to run.
int destructors_due(const Trial& trial) {
    const Subject& subject = trial.subject;
    unsigned count = 0;
    if (trial.sending != nullptr) {
        const std::vector<std::size_t> sent = sent_params(trial);
        for (std::size_t index = 0; index < sent.size(); ++index) {
            if (trial.sending->params[index].destroyed_by == Side::callee)
                count += destructor_count(subject, sent[index]);
        }
    } else if (trial.engine == nullptr) {
        if (subject.source.result) count += destructor_count(*subject.source.result);
        for (std::size_t param = 0; param < subject.params.size(); ++param) {
            if (subject.call.plan.params[param].destroyed_by != Side::nobody) count += destructor_count(subject, param);
        }
    }
    for (std::size_t param = 0; trial.receiving != nullptr && param < subject.params.size(); ++param) {
        if (trial.receiving->params[param].destroyed_by == Side::callee) count -= destructor_count(subject, param);
    }
    return static_cast<int>(count);
}

std::string check_header(const Trial& trial, ByteSpan header) {
    const std::uint64_t kept = little_endian(header.subspan(SHARED_KEPT_SIZE, 4));
    if (kept != kept_size(trial)) return fmt::format("its values have {} bytes, not {}", kept, kept_size(trial));
    const auto destroyed = static_cast<int>(little_endian(header.subspan(SHARED_DESTROYED, 4)));
    const int due = destructors_due(trial);
    return destroyed == due ? "" : fmt::format("it runs {} destructors, not {}", destroyed, due);
}

}  // namespace

std::string name_in(const Subject& subject, const Datum& datum) {
    if (&datum == &subject.result) return "the result";
    const auto index = static_cast<std::size_t>(&datum - subject.params.data());
    return index < subject.first_declared() ? "this" : fmt::format("a{}", index - subject.first_declared());
}

unsigned destructor_count(const Subject& subject, std::size_t param) {
    const std::size_t first = subject.first_declared();
    return param < first ? 0 : destructor_count(*subject.source.params[param - first]);
}

std::uint32_t kept_size(std::span<const Datum> data) {
    std::uint32_t size = 0;
    for (const Datum& datum : data) size += datum.kept_size();
    return size;
}

std::string check_kept(const Subject& subject, std::span<const Datum> expected, ByteSpan kept) {
    Reader reader{kept};
    for (const Datum& datum : expected) {
        const ByteSpan found = reader.take(datum.kept_size());
        if (!datum.matches_kept(found)) {
            return fmt::format("{} arrives as {}, not {}", name_in(subject, datum), hex(found), hex(datum.bytes));
        }
    }
    return {};
}

Script plain_script(std::uint32_t symbol, std::uint32_t kept_size, std::uint32_t target) {
    Script script = start(symbol);
    prepare_plain_call(script, target);
    script.step(STEP_CALL);
    script.report(SHARED_KEPT, kept_size);
    return script;
}

Trial Trial::of_callee(const Batch& batch, std::size_t index) {
    const Subject& subject = batch.subjects[index];
    return {.row = *batch.row, .subject = subject, .entry = Program::callee(index), .sending = &subject.call.plan};
}

Trial Trial::of_caller(const Batch& batch, std::size_t index) {
    const Subject& subject = batch.subjects[index];
    return {*batch.row, subject, Program::receiver, Program::caller(index), nullptr, &subject.call.plan};
}

Trial Trial::of_compiler(const Batch& batch, std::size_t index) {
    return {.row = *batch.row,
            .subject = batch.subjects[index],
            .entry = Program::callee(index),
            .caller = Program::caller(index),
            .counts_destructors = false};
}

Script Trial::script() const {
    Script script = start(sending != nullptr ? entry : caller);
    script.write(SHARED_GIVEN, subject.given);
    if (sending != nullptr) {
        prepare_sending(*this, script);
    } else {
        prepare_plain_call(script, entry);
    }
    script.step(STEP_CALL);
    if (receiving != nullptr) receive(*this, script);
    script.report(0, header_size);
    script.report(SHARED_KEPT, kept_size(*this));
    if (sending != nullptr) report_sending(*this, script);
    if (engine != nullptr) script.report(SHARED_BEFORE, 2 * IMAGE_SIZE);
    return script;
}

std::string Trial::check(ByteSpan report) const {
    Reader reader{report};
    std::string fault = receiving != nullptr ? check_receiving(*this, reader) : "";
    if (!fault.empty()) return fault;
    const ByteSpan header = reader.take(header_size);
    const ByteSpan params = reader.take(kept_size(kept_params(*this)));
    const ByteSpan result = reader.take(kept_size(kept_result(*this)));

    fault = check_kept(subject, kept_params(*this), params);
    if (fault.empty() && misdeed.x87_drift >= 0) fault = check_kept(subject, kept_result(*this), result);
    if (fault.empty() && counts_destructors) fault = check_header(*this, header);
    if (!fault.empty()) return fault;
    if (sending != nullptr) {
        return check_sending(*this, reader, little_endian(header.subspan(SHARED_BASE, row.target.pointer_size())));
    }
    if (engine == nullptr) return {};
    const Places before(row, *engine, reader.take(IMAGE_SIZE));
    fault = check_return(row, *engine, before, Places(row, *engine, reader.take(IMAGE_SIZE)));
    return fault.empty() ? fault : "for its own caller, " + fault;
}

std::uint64_t Trial::address_received(ByteSpan report, std::size_t param) const {
    const Places received(row, *receiving, report.first(IMAGE_SIZE + receiving->stack_bytes));
    const Value& value = receiving->params[param];
    const Piece& piece = value.pieces().front();
    return value.is_indirect() ? received.number(received.offset_of(piece)) : received.number(IMAGE_SP) + piece.stack;
}

}  // namespace convoke::harness

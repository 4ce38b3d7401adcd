#include "harness/probe.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace convoke::harness {
namespace {

/// Bytes above the arguments, which a callee must leave alone.
constexpr std::uint32_t guard_size = 64;

std::string name_of(Register reg) {
    return fmt::format("{} register {}", reg.bank == Bank::integer ? "integer" : "vector", reg.number);
}

/// Aligned as the Plan demands and no better.
std::uint32_t stack_pointer_for(const Plan& plan) { return SHARED_STACK + plan.stack_align; }

std::string check_scratch(const Trial& trial, const Places& before, const Places& after) {
    if (!trial.subject.source.clobbers) return {};
    const RegisterSet& scratch = trial.sending->facts.scratch;
    const RegisterSet& clobbered = trial.row.machine.clobbered;
    const Places untouched(trial.row, *trial.sending, 0);
    for (const Register reg :
         before.registers_in({scratch.integer & clobbered.integer, scratch.vector & clobbered.vector}, 8)) {
        if (std::ranges::equal(untouched.at(reg), after.at(reg))) return name_of(reg) + " is preserved, not scratch";
    }
    return {};
}

std::string check_result(const Trial& trial, const Places& after, ByteSpan room, std::uint64_t room_address) {
    const Plan& plan = *trial.sending;
    if (!plan.result.is_indirect()) return after.check(plan.result, trial.subject.result);
    if (!trial.subject.result.matches(room)) return "it is not at the hidden pointer";
    if (plan.returned_pointer && after.number(after.offset_of(plan.returned_pointer)) != room_address) {
        return "the hidden pointer does not come back";
    }
    return {};
}

/// Where a piece of a received call lies in the shared block, once its stack has been fetched.
std::uint32_t received_offset(const Places& places, const Piece& piece) {
    return piece.reg ? SHARED_RECEIVED + places.offset_of(piece) : SHARED_FETCHED + piece.stack;
}

/// Makes `probe_receive` return as the Plan says a callee does, but for the trial's misdeed.
void answer(const Trial& trial, Script& script) {
    const Plan& plan = *trial.receiving;
    const Misdeed& misdeed = trial.misdeed;
    const std::uint32_t word = trial.row.target.pointer_size();
    constexpr std::uint32_t saved_pointer = SHARED_TARGET;
    Places places(trial.row, plan, 0, Places::Junk::of_answer);
    if (plan.result.is_indirect()) {
        script.step(STEP_COPY, saved_pointer, received_offset(places, plan.result.pieces().front()), word);
        script.step(STEP_STORE, saved_pointer, trial.subject.result.offset, plan.result.type->size);
    } else {
        places.put(plan.result, trial.subject.result);
    }
    const int x87_count = places.image()[IMAGE_X87_COUNT];
    if (misdeed.x87_drift > 0) {
        // The value too many lies under the result.
        places.put(Register{Bank::x87, static_cast<std::uint8_t>(x87_count)}, Bytes(10, 0xb0));
    }
    places.put(IMAGE_X87_COUNT, static_cast<std::uint8_t>(x87_count + misdeed.x87_drift));
    places.put(IMAGE_DIRECTION, misdeed.sets_direction ? 1 : 0);

    const auto send = [&](std::uint32_t offset, std::uint32_t size) {
        script.write(SHARED_RECEIVED + offset, places.image().subspan(offset, size));
    };
    const auto vector_bytes = static_cast<std::uint8_t>(std::max(trial.row.machine.vector_stride, 8U));
    for (const RegisterSet set : {plan.facts.scratch, misdeed.spoiled}) {
        for (const Register reg : places.registers_in(set, vector_bytes)) send(places.offset_of(reg), reg.width);
    }
    send(IMAGE_X87_COUNT, IMAGE_RETURN - IMAGE_X87_COUNT);
    if (plan.result.is_indirect() && plan.returned_pointer) {
        script.step(STEP_COPY, SHARED_RECEIVED + places.offset_of(plan.returned_pointer), saved_pointer, word);
    }
    script.step(STEP_ADD, SHARED_RECEIVED + IMAGE_SP, 0,
                plan.callee_pops + static_cast<std::uint32_t>(misdeed.stack_drift));
    script.step(STEP_RESUME);
}

}  // namespace

std::vector<std::size_t> sent_params(const Trial& trial) {
    std::vector<std::size_t> params;
    for (std::size_t index = 0; index < trial.subject.params.size(); ++index) {
        if (index >= 32 || (trial.bound >> index & 1) == 0) params.push_back(index);
    }
    return params;
}

void prepare_sending(const Trial& trial, Script& script) {
    const Plan& plan = *trial.sending;
    const std::vector<std::size_t> sent = sent_params(trial);
    Places places(trial.row, plan, plan.stack_bytes + guard_size);
    for (std::size_t index = 0; index < sent.size(); ++index) {
        if (!plan.params[index].is_indirect()) places.put(plan.params[index], trial.subject.params[sent[index]]);
    }
    if (plan.constant) places.put(plan.constant->reg, Bytes{plan.constant->value});

    const std::uint32_t stack_pointer = stack_pointer_for(plan);
    script.write(SHARED_BEFORE, places.image());
    script.step(STEP_ADDRESS, SHARED_BEFORE + IMAGE_SP, stack_pointer);
    script.write(stack_pointer, places.stack());
    script.write(SHARED_RESULT, junk(plan.result.type->size + guard_size));
    const auto point = [&](const Value& value, std::uint32_t to) {
        if (!value.is_indirect()) return;
        for (const Piece& piece : value.pieces()) {
            script.step(STEP_ADDRESS, piece.reg ? SHARED_BEFORE + places.offset_of(piece) : stack_pointer + piece.stack,
                        to);
        }
    };
    point(plan.result, SHARED_RESULT);
    for (std::size_t index = 0; index < sent.size(); ++index) {
        point(plan.params[index], trial.subject.params[sent[index]].offset);
    }
}

void report_sending(const Trial& trial, Script& script) {
    const Plan& plan = *trial.sending;
    script.report(SHARED_BEFORE, 2 * IMAGE_SIZE);
    script.report(stack_pointer_for(plan) + plan.stack_bytes, guard_size);
    script.report(SHARED_RESULT, plan.result.type->size + guard_size);
}

std::string check_sending(const Trial& trial, Reader& reader, std::uint64_t base) {
    const Plan& plan = *trial.sending;
    const Places before(trial.row, plan, reader.take(IMAGE_SIZE));
    const Places after(trial.row, plan, reader.take(IMAGE_SIZE));
    const ByteSpan above_arguments = reader.take(guard_size);
    const ByteSpan room = reader.take(plan.result.type->size);
    const ByteSpan above_room = reader.take(guard_size);

    std::string fault = check_return(trial.row, plan, before, after);
    if (fault.empty()) fault = check_scratch(trial, before, after);
    if (!fault.empty()) return fault;
    if (!std::ranges::equal(above_arguments, junk(guard_size, IMAGE_SIZE + plan.stack_bytes))) {
        return "it writes above its arguments";
    }
    if (!std::ranges::equal(above_room, junk(guard_size, room.size()))) return "it writes past its result";
    // A callee that leaves no float where one is due has lost the result.
    if (trial.misdeed.x87_drift < 0) return {};
    fault = check_result(trial, after, room, base + SHARED_RESULT);
    return fault.empty() ? fault : "the result: " + fault;
}

std::string check_return(const Row& row, const Plan& plan, const Places& before, const Places& after) {
    for (const Register reg : after.registers_in(plan.facts.preserved, plan.facts.preserved_vector_bytes)) {
        if (!std::ranges::equal(before.at(reg), after.at(reg))) return name_of(reg) + " is not preserved";
    }
    if (const std::uint64_t popped = after.number(IMAGE_SP) - before.number(IMAGE_SP); popped != plan.callee_pops) {
        return fmt::format("it pops {} bytes, not {}", popped, plan.callee_pops);
    }
    if (!is_x86(row.target)) return {};
    if (after.number(IMAGE_X87_COUNT, 4) != x87_count(plan)) {
        return fmt::format("the x87 stack holds {} values", after.number(IMAGE_X87_COUNT, 4));
    }
    return after.number(IMAGE_DIRECTION, 4) != 0 ? "the direction flag is set" : "";
}

void receive(const Trial& trial, Script& script) {
    const Plan& plan = *trial.receiving;
    const Places places(trial.row, plan, 0);
    script.step(STEP_FETCH, SHARED_FETCHED, SHARED_RECEIVED + IMAGE_SP, plan.stack_bytes);
    script.report(SHARED_RECEIVED, IMAGE_SIZE);
    script.report(SHARED_FETCHED, plan.stack_bytes);
    for (const Value& value : plan.params) {
        if (!value.is_indirect()) continue;
        const std::uint32_t copy = SHARED_FETCHED + plan.stack_bytes;
        script.step(STEP_FETCH, copy, received_offset(places, value.pieces().front()), value.type->size);
        script.report(copy, value.type->size);
    }
    answer(trial, script);
}

std::string check_receiving(const Trial& trial, Reader& reader) {
    const Plan& plan = *trial.receiving;
    const ByteSpan image = reader.take(IMAGE_SIZE);
    const Places received(trial.row, plan, image, reader.take(plan.stack_bytes));
    for (std::size_t param = 0; param < plan.params.size(); ++param) {
        const Value& value = plan.params[param];
        const Datum& datum = trial.subject.params[param];
        const std::string fault = !value.is_indirect()                           ? received.check(value, datum)
                                  : datum.matches(reader.take(value.type->size)) ? ""
                                                                                 : "its address leads elsewhere";
        if (!fault.empty()) return name_in(trial.subject, datum) + ": " + fault;
    }
    if (plan.constant && received.number(received.offset_of(plan.constant->reg), 1) != plan.constant->value) {
        return fmt::format("{} does not hold {}", name_of(plan.constant->reg), plan.constant->value);
    }
    if (received.number(IMAGE_SP) % plan.stack_align != 0) {
        return fmt::format("the stack is not aligned to {} bytes", plan.stack_align);
    }
    return {};
}

}  // namespace convoke::harness

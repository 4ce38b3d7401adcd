// Calls, callbacks, batches and methods.
#include <fmt/format.h>

#include "harness/engines/episodes.hpp"
#include "harness/probe.hpp"

namespace convoke::harness {
namespace {

/// The distance between two sets of arguments.
std::uint32_t pitch_of(const Subject& subject) {
    return align_up(static_cast<std::uint32_t>(subject.given.size()) | 1, 64);
}

/// A compiled batch does eight rows a turn, and then the rest.
constexpr std::uint32_t most_rows = 19;

/// Other values for each row, still from 0x80 to 0xbf, and each `bool` still true.
Bytes in_row(Bytes bytes, std::uint32_t row) {
    for (std::uint8_t& byte : bytes) byte ^= static_cast<std::uint8_t>(byte >= 0x80 ? 3 * (row + 1) : 0);
    return bytes;
}

/// Each column runs up, stands still or runs down.
Scene batch_scene(const Story& story) {
    Scene scene = scene_of(story.subject, story.subject.call.plan);
    scene.manner = manner_batch;
    const std::uint32_t pitch = pitch_of(story.subject);
    scene.rows = std::min(most_rows, (ENGINE_ORDER - ENGINE_ROWS) / pitch);
    scene.source = ENGINE_ROWS;
    scene.source_size = scene.rows * pitch;
    scene.result.stride = static_cast<std::int32_t>(scene.result.size) * (story.variant % 2 == 0 ? 1 : -1);
    for (std::uint32_t index = 0; index < scene.count; ++index) {
        const auto direction = 1 - static_cast<std::int32_t>((story.variant + index) % 3);
        const std::uint32_t first_row = direction < 0 ? scene.rows - 1 : 0;
        scene.params[index].offset += ENGINE_ROWS - SHARED_GIVEN + first_row * pitch;
        scene.params[index].stride = direction * static_cast<std::int32_t>(pitch);
    }
    return scene;
}

std::string check_batch(const Subject& subject, const Scene& scene, ByteSpan report) {
    Reader reader{report};
    for (std::uint32_t row = 0; row < scene.rows; ++row) {
        for (std::uint32_t index = 0; index < scene.count; ++index) {
            const Scene::SceneValue& column = scene.params[index];
            const std::uint32_t offset = column.offset + row * static_cast<std::uint32_t>(column.stride);
            Datum due = subject.params[index];
            due.bytes = in_row(due.bytes, (offset - ENGINE_ROWS) / pitch_of(subject));
            if (const ByteSpan found = reader.take(due.kept_size()); !due.matches_kept(found)) {
                return fmt::format("in row {}, {} arrives as {}, not {}", row, name_in(subject, subject.params[index]),
                                   hex(found), hex(due.bytes));
            }
        }
    }
    for (std::uint32_t row = 0; subject.source.result && row < scene.rows; ++row) {
        const std::string fault = check_kept(subject, {&subject.result, 1}, reader.take(subject.result.kept_size()));
        if (!fault.empty()) return fmt::format("in row {}, {}", row, fault);
    }
    const std::size_t kept = report.size() - reader.unread.size();
    if (little_endian(reader.take(4)) != kept) return "it makes another number of calls";
    return little_endian(reader.take(4)) != 0 ? "it runs more or fewer destructors than constructors" : "";
}

}  // namespace

Script make(const Story& story, const Form& form, std::optional<CallbackOrder> callback, PlanOrder plan) {
    Script script;
    Describer(story.subject, script).plan(form, plan);
    if (callback) {
        write_struct(script, ENGINE_ORDER, *callback);
        give(script, order_callback);
    }
    return script;
}

void add_calls(Story& story) {
    const Subject& subject = story.subject;
    const Form& form = story.keep(own_form(subject));
    const bool builds_in_place = std::ranges::count(form.sending.params, Mode::in_place, &Value::mode) != 0;
    story.begin(builds_in_place ? "plan with an object in place" : "plan", "", make(story, form, CallbackOrder{}),
                scene_of(subject, form.sending));
    story.add("calling the compiled callee", story.call());
    story.add("calling the probe", story.call(form.receiving));
    story.add("called back by the compiled caller", story.callback());
    story.add("called back by the probe", story.callback(form));
    story.finish(true);

    story.tried.emplace_back("call and callback");
    const auto is_nontrivial = [](const Type* type) { return has_lifetime(*type); };
    if (std::ranges::any_of(form.signature.params, is_nontrivial)) story.tried.emplace_back("class as an argument");
    if (is_nontrivial(form.signature.result)) story.tried.emplace_back("class as the result");
    if (form.signature.kind == FunctionKind::constructor) story.tried.emplace_back("constructor");
    if (form.signature.kind == FunctionKind::destructor) story.tried.emplace_back("destructor");
}

void add_batches(Story& story) {
    const Subject& subject = story.subject;
    const Form& form = story.keep(own_form(subject));
    story.begin("batch", "", make(story, form), scene_of(subject, form.sending));
    story.add("of one row to the probe", story.call(form.receiving), manner_batch);
    if (story.trusts_compiler) {
        const Scene scene = batch_scene(story);
        Script script;
        script.write(SHARED_GIVEN, subject.given);
        for (std::uint32_t row = 0; row < scene.rows; ++row) {
            script.write(ENGINE_ROWS + row * pitch_of(subject), in_row(subject.given, row));
        }
        const std::uint32_t kept = kept_size(subject.params) + (subject.source.result ? subject.result.kept_size() : 0);
        script.append(plain_script(Program::engine_caller, scene.rows * kept, story.callee));
        script.report(SHARED_KEPT_SIZE, 4);
        script.report(SHARED_DESTROYED, 4);
        const auto judge = [&subject, scene](ByteSpan report) { return check_batch(subject, scene, report); };
        story.add({"of many rows to the compiled callee", script, judge}, scene);
    }
    story.finish();
    story.tried.emplace_back("batch");
}

void add_methods(Story& story) {
    if (story.subject.source.kind != FunctionKind::method) return;
    const Form& form = story.keep(own_form(story.subject));
    for (const std::uint32_t is_virtual : {0U, 1U}) {
        PlanOrder order{};
        Scene scene = scene_of(story.subject, form.sending);
        order.is_virtual = scene.is_virtual = is_virtual;
        order.slot = scene.slot = is_virtual * story.variant % 8;
        order.this_offset = scene.this_offset = std::array{8, 0, -16, 4096, 70000}.at((story.variant + is_virtual) % 5);
        story.begin(is_virtual != 0 ? "virtual method" : "method", fmt::format("at offset {}", order.this_offset),
                    make(story, form, {}, order), scene);
        story.add("calling the compiled callee", story.call());
        story.add("guarded", story.call(), manner_guarded);
        story.add("as a batch", story.call(), manner_batch);
        story.finish();
    }
    story.tried.emplace_back("method, direct and virtual");
}

}  // namespace convoke::harness

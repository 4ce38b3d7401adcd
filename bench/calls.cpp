// Every way that Convoke calls or is called, beside what a compiler makes of the same job.

#include <cstdio>

#include "table.hpp"

namespace convoke::bench {
namespace {

auto stub_call(Subject& subject) {
    return [stub = subject.compiled.stub](auto function, void** args) { stub(function, result, args); };
}

auto native_call(Subject& subject) {
    return
        [plan = plan_for(subject)->get()](auto function, void** args) { convoke_call(plan, function, result, args); };
}

Engine with_values(const char* name, void (*Subject::*call)(const CallPlan&, long)) {
    return {name, [call](Subject& subject) -> Loop {
                return [run = subject.*call, plan = plan_for(subject)](long count) { run(*plan, count); };
            }};
}

Table calls() {
    return {
        "call",
        {calling("stub", stub_call), calling("convoke", native_call), with_values("C++", &Subject::call_with_values)},
        {{"convoke", "stub"}}};
}

Table typed_calls() {
    return {"call with C++ values",
            {with_values("unchecked", &Subject::call_unchecked), with_values("exact", &Subject::call_with_values),
             with_values("converted", &Subject::call_converting)},
            {{"exact", "unchecked"}}};
}

Table callbacks() {
    const auto native = [](Subject& subject) {
        convoke_callback* callback = nullptr;
        convoke_callback_new(plan_for(subject)->get(), subject.handler, nullptr, &callback);
        return convoke_callback_address(callback);
    };
    return {"callback",
            {called("compiled", [](Subject& subject) { return subject.compiled.callback; }), called("convoke", native)},
            {{"convoke", "compiled"}}};
}

Table guards() {
    const auto guarded = [](Subject& subject) {
        return [plan = plan_for(subject)->get()](auto function, void** args) {
            convoke_guarded_call(plan, function, result, args, nullptr);
        };
    };
    return {"guarded call", {calling("convoke", guarded)}, {}};
}

Table forwarders() {
    const auto adapter = [](Subject& subject) {
        convoke_callback* made = nullptr;
        convoke_adapter_new(plan_for(subject)->get(), plan_for(subject, {.convention = foreign})->get(),
                            subject.foreign_function, nullptr, &made);
        return convoke_callback_address(made);
    };
    return {"forwarding",
            {called("converter", [](Subject& subject) { return subject.compiled.adapter; }), called("adapter", adapter),
             called("forwarder", [](Subject& subject) { return subject.compiled.forwarder; }),
             called("lambda", [](Subject& subject) { return subject.make_lambda(); })},
            {{"adapter", "converter"}, {"lambda", "forwarder"}}};
}

Table methods() {
    const auto on_object = [](const char* name, auto make_call) {
        return Engine{name, [=](Subject& subject) -> Loop {
                          std::vector<void*> args{static_cast<void*>(&subject.object)};
                          args.insert(args.end(), subject.args.begin(), subject.args.end());
                          return [args, call = make_call(subject)](long count) mutable {
                              repeat(count, call, nullptr, args.data());
                          };
                      }};
    };
    const auto stub = [](Subject& subject) {
        return [call = subject.compiled.method_stub](auto function, void** args) { call(function, result, args); };
    };
    const auto native = [](Subject& subject) {
        std::vector<const convoke_type*> params{convoke_scalar(CONVOKE_POINTER)};
        DataType::collect(subject.params, params);
        const convoke_signature signature{
            CONVOKE_DEFAULT, CONVOKE_HOST_COMPILER, subject.result.get(), params.data(), params.size(), 0, 0};
        convoke_details details{};
        details.role = CONVOKE_METHOD;
        details.is_virtual = 1;
        convoke_plan* plan = nullptr;
        convoke_plan_with(&signature, &details, &plan);
        return [plan](auto function, void** args) { convoke_call(plan, function, result, args); };
    };
    return {"virtual method", {on_object("stub", stub), on_object("convoke", native)}, {{"convoke", "stub"}}};
}

/// Each column is an array of its own, and together they fit the second cache.
Table batches() {
    static constexpr long rows = 512;
    const auto over_rows = [](const char* name, auto make_batch) {
        return Engine{name, [=](Subject& subject) -> Loop {
                          const auto column_of = [](const DataType& type) {
                              return convoke_column{new std::byte[std::size_t{rows} * type.size()](),
                                                    static_cast<std::ptrdiff_t>(type.size())};
                          };
                          std::vector<convoke_column> columns{column_of(subject.result)};
                          std::ranges::transform(subject.params, std::back_inserter(columns), column_of);
                          return [&subject, columns, batch = make_batch(subject)](long count) {
                              for (; count > 0; count -= rows)
                                  batch(subject.function, std::size_t{rows}, columns.data(), &columns[1]);
                          };
                      }};
    };
    const auto native = [](Subject& subject) {
        return [plan = plan_for(subject)->get()](auto... rest) { convoke_call_batch(plan, rest...); };
    };
    return {"a row of a batch",
            {calling("stub", stub_call), over_rows("loop", [](Subject& subject) { return subject.compiled.loop; }),
             over_rows("convoke", native)},
            {{"convoke", "loop"}, {"stub", "convoke"}}};
}

}  // namespace
}  // namespace convoke::bench

/// The arguments are libffi libraries, as NAME=PATH.
int main([[maybe_unused]] int argc, [[maybe_unused]] char** argv) try {
    using namespace convoke::bench;
    Contest contest{calls(), callbacks(), guards()};
    contest.shuffled_calls = {{"stub", shuffled(stub_call)}, {"convoke", shuffled(native_call)}};
#ifdef __linux__
    for (int i = 1; i < argc; ++i) add_libffi(contest, argv[i]);
#endif
    for (const Table& table : {contest.calls, typed_calls(), contest.callbacks, contest.prepared_calls, methods(),
                               forwarders(), contest.guards, batches()}) {
        report(table);
    }
    std::printf("\ncalls of all shapes in random order, ns\n");
    for (const auto& [name, time] : time_together(contest.shuffled_calls))
        std::printf("  %-10s%8.2f\n", name.c_str(), time);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}

// libffi's columns in the tables of calls.cpp.

#include "libffi.hpp"
#include "table.hpp"

namespace convoke::bench {

void add_libffi(Contest& contest, std::string_view argument) {
    const Libffi library(argument);
    const bool is_ours = library.name == "drop-in";
    const auto add = [&](Table& table, const Engine& engine) {
        table.engines.push_back(engine);
        if (is_ours && &table != &contest.prepared_calls) table.ratios.push_back({"drop-in", table.engines[0].name});
        if (!is_ours && &table != &contest.prepared_calls) table.ratios.push_back({engine.name, "convoke"});
        if (!is_ours && &table != &contest.guards) table.ratios.push_back({engine.name, "drop-in"});
    };

    const auto plain_call = [=](Subject& subject) {
        return [call = library.call, cif = library.cif_for(subject)](auto function, void** args) {
            call(cif, function, result, args);
        };
    };
    add(contest.calls, calling(library.name, plain_call));
    contest.shuffled_calls[library.name] = shuffled(plain_call);
    if (!is_ours) add(contest.guards, calling(library.name, plain_call));

    add(contest.callbacks, called(library.name, [=](Subject& subject) {
            void* closure = nullptr;
            return library.new_closure(library.cif_for(subject), subject, &closure);
        }));
    add(contest.prepared_calls, calling(library.name, [=](Subject& subject) {
            return [prepare = library.prep_cif, call = library.call, model = library.cif_for(subject)](auto function,
                                                                                                       void** args) {
                ffi_cif cif;
                prepare(&cif, FFI_DEFAULT_ABI, model->nargs, model->rtype, model->arg_types);
                call(&cif, function, result, args);
            };
        }));

    if (is_ours || library.plan_alloc == nullptr) return;
    const auto planned_call = [=](Subject& subject) {
        return [call = library.plan_invoke, plan = library.plan_alloc(library.cif_for(subject))](
                   auto function, void** args) { call(plan, function, result, args); };
    };
    add(contest.calls, calling("plans", planned_call));
    contest.shuffled_calls["plans"] = shuffled(planned_call);
}

}  // namespace convoke::bench

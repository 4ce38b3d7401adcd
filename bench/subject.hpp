#pragma once

#include <convoke/convoke.hpp>
#include <string>
#include <vector>

#include "shapes.hpp"

namespace convoke::bench {

/// One shape, with all that the engines need to call it and to be called as it.
struct Subject {
    std::string name;
    /// Reads each argument, and does next to nothing else. So do the handlers.
    void (*function)();
    /// The same in the foreign convention, as an Interface's method, and as a lambda's pointer.
    void (*foreign_function)();
    void* object;
    void (*(*make_lambda)())();
    convoke_handler* handler;
    void (*closure_handler)(void* cif, void*, void**, void*);
    /// Calls a pointer of the shape's type `count` times.
    void (*call_repeatedly)(void (*pointer)(), long count);
    /// The same through the C++ API, with values.
    void (*call_with_values)(const CallPlan& plan, long count);
    /// The same without holding the types against the plan, and with each number given in another type.
    void (*call_unchecked)(const CallPlan& plan, long count);
    void (*call_converting)(const CallPlan& plan, long count);
    Compiled compiled;

    DataType result;
    std::vector<DataType> params;
    std::vector<void*> args;
};

std::vector<Subject>& subjects();

/// It lasts until the process ends.
const CallPlan* plan_for(const Subject& subject, const CallOptions& options = {});

}  // namespace convoke::bench

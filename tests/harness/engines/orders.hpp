#pragma once

#include "harness/engines/form.hpp"
#include "harness/program.hpp"
#include "harness/target/engine/orders.h"

/// Steps that give the engine its orders.
namespace convoke::harness {

static_assert(Program::engine_caller == ENGINE_CALLER && Program::engine_callback == ENGINE_CALLBACK);

template <class Struct>
void write_struct(Script& script, std::uint32_t to, const Struct& value, std::size_t size = sizeof(Struct)) {
    script.write(to, {reinterpret_cast<const std::uint8_t*>(&value), size});
}

inline void give(Script& script, Order order) { script.step(STEP_ENGINE, order); }

/// Describes a subject's types again, as a user would, and makes plans of them.
class Describer {
public:
    Describer(const Subject& subject, Script& script);

    /// `order` has the plan's number, and what a method may have.
    void plan(const Form& form, PlanOrder order);

private:
    std::uint32_t make(const TypeOrder& order);
    std::uint32_t members(const Type& type);
    std::uint32_t describe(const Type& type);

    const Subject& subject_;
    Script& script_;
    std::map<const Type*, std::uint32_t> numbers_;
    std::uint32_t count_ = 0;
    std::uint32_t result_ = 0;
    std::vector<std::uint32_t> params_;
};

/// Whether the engine gives the type a lifetime when it is a parameter's.
bool has_lifetime(const Type& type);

/// For one plain call with the given values. `plan` is that of the handler's callback.
Scene scene_of(const Subject& subject, const Plan& plan);

/// A custom form's places, in the notation of declarations.
std::string describe_places(const Form& form);

}  // namespace convoke::harness

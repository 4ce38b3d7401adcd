#include "import/sides.hpp"

#include "common/input_error.hpp"

namespace convoke {
namespace {

std::vector<Declaration> import_side(const std::string& name, const Sides::One& side) {
    try {
        return import_source(side.source, side.selection, side.target);
    } catch (const InputError& error) {
        throw InputError("on the " + name + "'s side: " + error.what());
    }
}

std::vector<Declaration> import_callee(const Sides& sides) {
    try {
        return import_side("callee", sides.callee);
    } catch (const InputError&) {
        if (sides.are_reads_known || sides.callee.selection.varargs.empty()) throw;
        // Only the caller may have the variadic types. A variadic callee then gets them from its pair.
        Sides::One plain = sides.callee;
        plain.selection.varargs.clear();
        return import_side("callee", plain);
    }
}

}  // namespace

std::pair<std::vector<Declaration>, std::vector<Declaration>> import_sides(const Sides& sides) {
    return {import_side("caller", sides.caller), import_callee(sides)};
}

}  // namespace convoke

#include "commands/inspect/show.hpp"

namespace convoke {

Answer answer_inspect(const std::string& path, InspectRequest request, const OutputForm& form) {
    request.wants_instructions |= !request.names.empty();
    const std::vector<Binary> slices = Binary::open(path);
    const std::vector<Inspection> functions = inspect(slices, request);
    return {form.format == "json" ? inspect_json(functions)
                                  : inspect_text(functions, request.wants_instructions, form.use_colour)};
}

}  // namespace convoke

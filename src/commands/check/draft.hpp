#pragma once

#include <fmt/format.h>

#include "declaration/call.hpp"
#include "import/builtin_types.hpp"

namespace convoke::check {

/// A signature being changed.
struct Draft {
    Declaration function;
    std::vector<const Type*> types;

    explicit Draft(const Call& call)
        : function(call.function), types(function.signature.params.begin(), function.signature.params.end()) {}

    void set(std::size_t index, std::string_view type) {
        if (index == types.size()) {
            types.emplace_back();
            function.params.push_back({fmt::format("arg{}", index + 1)});
        }
        types[index] = builtin_type(type, function.target);
        function.params[index].type = type;
    }

    void insert(std::size_t index, Parameter parameter, const Type* type) {
        function.params.insert(function.params.begin() + static_cast<std::ptrdiff_t>(index), std::move(parameter));
        types.insert(types.begin() + static_cast<std::ptrdiff_t>(index), type);
    }

    void take_result_pointer(std::size_t index) {
        const Type* pointer = builtin_type("void *", function.target);
        function.result_type += " *";
        function.signature.result = pointer;
        insert(index, {"result", function.result_type}, pointer);
    }

    [[nodiscard]] Call lowered() const {
        const auto kept =
            std::make_shared<std::pair<std::shared_ptr<const void>, std::vector<const Type*>>>(function.storage, types);
        Declaration result = function;
        result.params.resize(types.size());
        result.signature.params = kept->second;
        result.signature.named_count = static_cast<std::uint32_t>(types.size());
        result.storage = kept;
        return plan_call(std::move(result));
    }
};

}  // namespace convoke::check

#include "declaration/declaration.hpp"

namespace convoke {
namespace {

/// Lets `change` edit a list of types that no copy of the function shares.
void edit_params(Declaration& function, auto change) {
    const std::span<const Type* const> types = function.signature.params;
    auto& own = function.edited_params;
    if (own.use_count() != 1 || own->data() != types.data() || own->size() != types.size())
        own = std::make_shared<std::vector<const Type*>>(types.begin(), types.end());
    change(*own);
    function.signature.params = *own;
}

auto place_in(auto& list, std::size_t index) { return list.begin() + static_cast<std::ptrdiff_t>(index); }

}  // namespace

void Declaration::insert_param(std::size_t index, Parameter text, const Type* type) {
    params.insert(place_in(params, index), std::move(text));
    edit_params(*this, [&](auto& types) { types.insert(place_in(types, index), type); });
    ++signature.named_count;
}

void Declaration::add_vararg(Parameter text, const Type* type) {
    params.push_back(std::move(text));
    edit_params(*this, [&](auto& types) { types.push_back(type); });
}

void Declaration::set_param_type(std::size_t index, const Type* type) {
    edit_params(*this, [&](auto& types) { types[index] = type; });
}

void Declaration::erase_params(std::size_t first, std::size_t end) {
    params.erase(place_in(params, first), place_in(params, end));
    edit_params(*this, [&](auto& types) { types.erase(place_in(types, first), place_in(types, end)); });
    const std::size_t named = signature.named_count;
    signature.named_count -= static_cast<std::uint32_t>(std::min(end, named) - std::min(first, named));
}

void Declaration::borrow_types(const Declaration& other) {
    storage = std::make_shared<std::array<std::shared_ptr<const void>, 2>>(std::array{storage, other.storage});
}

}  // namespace convoke

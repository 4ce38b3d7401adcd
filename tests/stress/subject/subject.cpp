#include "subject.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace convoke::stress {
namespace {

constexpr std::array conventions{
    CONVOKE_DEFAULT,
#if defined(__x86_64__)
    CONVOKE_WIN64,
#elif defined(__i386__)
    CONVOKE_STDCALL, CONVOKE_FASTCALL, CONVOKE_THISCALL, CONVOKE_REGPARM3, CONVOKE_PASCAL, CONVOKE_REGISTER,
#elif defined(__arm__)
    CONVOKE_AAPCS,
#endif
};

constexpr unsigned char untouched = 0xee;
/// Bytes after a result that must stay untouched.
constexpr std::size_t margin = 16;

/// No float of such bytes is a NaN, which the x87 would change.
unsigned char random_byte(Random& random) { return static_cast<unsigned char>(random() & 0xbf); }

}  // namespace

void require(bool holds, const char* claim) {
    if (holds) return;
    for (const char* text : {"stress: it is not so that ", claim, "\n"}) {
        if (write(STDERR_FILENO, text, std::strlen(text)) < 0) break;
    }
    std::abort();
}

Subject::Subject(const Api& api, std::uint64_t seed) : api_(api) {
    Random random(seed);
    params_.resize(random.below(4) == 0 ? random.below(most_params + 1) : random.below(6));
    // Without a result, nothing would show of the arguments.
    const convoke_type* result =
        params_.empty() && random.below(2) == 0 ? api.scalar(CONVOKE_VOID) : make_type(random, 2, result_);
    std::vector<const convoke_type*> params;
    params.reserve(params_.size());
    for (Shape& shape : params_) params.push_back(make_type(random, 2, shape));
    if (status_ == CONVOKE_OK) make_plans(random, result, params);
    // Plans outlive their types.
    params.push_back(result);
    for (const convoke_type* type : params) api.type_free(const_cast<convoke_type*>(type));

    if (status_ != CONVOKE_OK || !note(api.callback_new(plan_, handle, this, &callback_))) return;
    std::ranges::generate(bound_, [&] { return random_byte(random); });
    const std::array<const void*, most_params> bound{is_bound_ ? &bound_ : nullptr};
    const auto report = [](const convoke_violation* violation, void*) { require(false, violation->message); };
    if (note(api.adapter_new(outer_, plan_, api.callback_address(callback_), bound.data(), &adapter_)))
        note(api.guard_new(plan_, api.callback_address(callback_), report, nullptr, &guard_));
}

Subject::~Subject() {
    // One plan goes before its callbacks, and one after.
    api_.plan_free(plan_);
    for (convoke_callback* callback : {guard_, callback_, adapter_}) api_.callback_free(callback);
    api_.plan_free(outer_);
}

bool Subject::note(convoke_status status) {
    if (status_ == CONVOKE_OK) status_ = status;
    ++objects_;
    return status == CONVOKE_OK;
}

const convoke_type* Subject::make_type(Random& random, int depth, Shape& shape) {
    if (depth == 0 || random.below(3) != 0) {
        constexpr std::array kinds{CONVOKE_I8,  CONVOKE_U16, CONVOKE_I32,    CONVOKE_U64,
                                   CONVOKE_F32, CONVOKE_F64, CONVOKE_POINTER};
        const convoke_type* scalar = api_.scalar(kinds[random.below(kinds.size())]);
        shape.size = api_.type_size(scalar);
        shape.data = (1U << shape.size) - 1;
        return scalar;
    }
    std::array<Shape, 3> shapes;
    std::array<const convoke_type*, 3> fields{};
    const std::size_t count = 1 + random.below(fields.size());
    for (std::size_t i = 0; i < count; ++i) fields[i] = make_type(random, depth - 1, shapes[i]);
    convoke_type* made = nullptr;
    if (status_ == CONVOKE_OK && random.below(4) == 0 && note(api_.array_new(fields[0], 2, &made))) {
        api_.type_free(const_cast<convoke_type*>(std::exchange(fields[0], std::exchange(made, nullptr))));
        shapes[0].data |= shapes[0].data << shapes[0].size;
    }
    const std::array builders{api_.struct_new, api_.struct_new, api_.packed_struct_new, api_.union_new};
    if (status_ == CONVOKE_OK && note(builders[random.below(builders.size())](fields.data(), count, &made))) {
        shape.size = api_.type_size(made);
        require(shape.size + margin <= Shape::largest, "a random type fits its room");
        for (std::size_t i = 0; i < count; ++i) shape.data |= shapes[i].data << api_.field_offset(made, i);
    }
    for (const convoke_type* field : fields) api_.type_free(const_cast<convoke_type*>(field));
    return made;
}

void Subject::make_plans(Random& random, const convoke_type* result, std::vector<const convoke_type*> params) {
    const auto make = [&](convoke_plan** out) {
        return note(
            api_.plan_new(conventions[random.below(conventions.size())], result, params.data(), params.size(), out));
    };
    if (!make(&plan_)) return;
    is_bound_ = !params.empty() && random.below(2) == 0;
    if (is_bound_) params.erase(params.begin());
    make(&outer_);
}

void Subject::fill(Row& row, Random& random, void** args) const {
    for (std::size_t i = 0; i < params_.size(); ++i) {
        args[i] = &row.args[i];
        std::generate_n(row.args[i].begin(), params_[i].size, [&] { return random_byte(random); });
    }
    row.result.fill(untouched);
}

void Subject::answer(void* result, void* const* args) const {
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < params_.size(); ++i) {
        for (std::size_t at = 0; at < params_[i].size; ++at) {
            if (params_[i].data[at]) hash = (hash ^ static_cast<unsigned char*>(args[i])[at]) * 0x100000001b3 + 1;
        }
    }
    Random random(hash);
    std::generate_n(static_cast<unsigned char*>(result), result_.size, [&] { return random_byte(random); });
}

void Subject::handle(void* result, void* const* args, void* self) {
    static_cast<const Subject*>(self)->answer(result, args);
}

void Subject::check(const Row& row, void* const* args) const {
    Value expected;
    expected.fill(untouched);
    answer(&expected, args);
    for (std::size_t at = 0; at < result_.size + margin; ++at) {
        const bool is_padding = at < result_.size && !result_.data[at];
        require(is_padding || row.result[at] == expected[at], "every byte arrives, and no other is written");
    }
}

void Subject::call(const convoke_callback* callback, Random& random) const {
    Row row;
    void* args[most_params];
    fill(row, random, args);
    if (callback == adapter_) {
        convoke_call(outer_, api_.callback_address(callback), &row.result, args + (is_bound_ ? 1 : 0));
        if (is_bound_) row.args[0] = bound_;
    } else if (random.below(3) == 0) {
        require(api_.guarded_call(plan_, api_.callback_address(callback), &row.result, args, nullptr) == CONVOKE_OK,
                "a callback keeps its convention");
    } else {
        convoke_call(plan_, api_.callback_address(callback), &row.result, args);
    }
    check(row, args);
}

std::size_t Subject::use(Random& random) const {
    const std::array callbacks{callback_, adapter_, guard_};
    if (const std::size_t way = random.below(callbacks.size() + 1); way < callbacks.size()) {
        call(callbacks[way], random);
        return 1;
    }
    std::array<Row, 3> rows;
    void* args[rows.size()][most_params];
    for (std::size_t i = 0; i < rows.size(); ++i) fill(rows[i], random, args[i]);
    std::array<convoke_column, most_params> columns{};
    for (std::size_t i = 0; i < params_.size(); ++i) columns[i] = {&rows[0].args[i], sizeof(Row)};
    const convoke_column results{&rows[0].result, sizeof(Row)};
    api_.call_batch(plan_, api_.callback_address(callback_), rows.size(), &results, columns.data());
    for (std::size_t i = 0; i < rows.size(); ++i) check(rows[i], args[i]);
    return rows.size();
}

void Subject::compile() const {
    api_.plan_compile(plan_);
    api_.plan_compile(outer_);
    for (const convoke_callback* callback : {adapter_, guard_}) api_.callback_compile(callback);
}

convoke_status Subject::churn(std::size_t count, Random& random) const {
    std::array<convoke_callback*, crowd> made{};
    convoke_status status = CONVOKE_OK;
    for (std::size_t i = 0; i < count && status == CONVOKE_OK; ++i)
        status = api_.callback_new(plan_, handle, const_cast<Subject*>(this), &made.at(i));
    for (convoke_callback* callback : made) {
        if (callback == nullptr) break;
        call(callback, random);
        api_.callback_free(callback);
    }
    return status;
}

}  // namespace convoke::stress

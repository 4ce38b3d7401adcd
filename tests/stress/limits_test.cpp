// Each limit that docs/limits.md states for the libraries, at it and just past it.

#include <ffi.h>
#include <sys/resource.h>

#include <cstring>
#include <deque>
#include <span>

#include "isa/gates.hpp"
#include "owned.hpp"
#include "support/isolation.hpp"

namespace convoke::stress {
namespace {

constexpr std::size_t most_params = 4096;
constexpr std::size_t most_levels = 256;
constexpr std::size_t most_members = 1 << 20;
constexpr std::size_t most_bytes = 256 << 20;

const convoke_type* const number = convoke_scalar(CONVOKE_I32);
const convoke_type* const nothing = convoke_scalar(CONVOKE_VOID);

/// With less memory than one largest value has. Sanitizers reserve more than any cap.
template <typename Body>
void capped(Body body) {
    testing::in_child([&] {
        const rlimit seconds{30, 30};
        ASSERT_EQ(setrlimit(RLIMIT_CPU, &seconds), 0);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
        const rlimit bytes{200 << 20, 200 << 20};
        ASSERT_EQ(setrlimit(RLIMIT_AS, &bytes), 0);
#endif
        body();
    });
}

convoke_status status_of_plan(const std::vector<const convoke_type*>& params, const convoke_type* result = nothing) {
    OwnedPlan plan;
    return convoke_plan_new(CONVOKE_DEFAULT, result, params.data(), params.size(), &plan.pointer);
}

ffi_status status_of_cif(std::vector<ffi_type*> params, ffi_type* result = &ffi_type_void) {
    ffi_cif cif;
    return ffi_prep_cif(&cif, FFI_DEFAULT_ABI, static_cast<unsigned>(params.size()), result, params.data());
}

/// Values of `words` numbers each, all different.
struct Arguments {
    explicit Arguments(std::size_t size) : words(size), values(most_params * size), pointers(most_params) {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int>(i * 7 + 1);
        for (std::size_t i = 0; i < most_params; ++i) pointers[i] = &values[i * words];
    }

    /// Returns how many of them arrived.
    static void count(void* result, void* const* args, void* user) {
        const auto& self = *static_cast<Arguments*>(user);
        int arrived = 0;
        for (std::size_t i = 0; i < most_params; ++i)
            arrived += std::memcmp(args[i], self.pointers[i], self.words * sizeof(int)) == 0 ? 1 : 0;
        *static_cast<int*>(result) = arrived;
    }

    std::size_t words;
    std::vector<int> values;
    std::vector<void*> pointers;
};

void expect_every_way_to_carry(std::size_t words, convoke_status compiled) {
    Arguments arguments(words);
    OwnedType array, value;
    OwnedPlan plan;
    OwnedCallback callback, adapter, binder, guard;
    ASSERT_EQ(convoke_array_new(number, words, &array.pointer), CONVOKE_OK);
    ASSERT_EQ(convoke_struct_new(&array.pointer, 1, &value.pointer), CONVOKE_OK);
    const std::vector<const convoke_type*> params(most_params, value.pointer);
    ASSERT_EQ(convoke_plan_new(CONVOKE_DEFAULT, number, params.data(), most_params, &plan.pointer), CONVOKE_OK);
    ASSERT_EQ(convoke_callback_new(plan.pointer, Arguments::count, &arguments, &callback.pointer), CONVOKE_OK);
    void (*const callee)() = convoke_callback_address(callback.pointer);
    ASSERT_EQ(convoke_adapter_new(plan.pointer, plan.pointer, callee, nullptr, &adapter.pointer), CONVOKE_OK);
    const auto report = [](const convoke_violation* violation, void*) { ADD_FAILURE() << violation->message; };
    ASSERT_EQ(convoke_guard_new(plan.pointer, callee, report, nullptr, &guard.pointer), CONVOKE_OK);
    OwnedPlan empty;
    ASSERT_EQ(convoke_plan_new(CONVOKE_DEFAULT, number, nullptr, 0, &empty.pointer), CONVOKE_OK);
    ASSERT_EQ(convoke_adapter_new(empty.pointer, plan.pointer, callee, arguments.pointers.data(), &binder.pointer),
              CONVOKE_OK);
    std::vector<convoke_column> columns;
    for (void* pointer : arguments.pointers) columns.push_back({pointer, 0});

    for (const bool is_hot : {false, true}) {
        if (is_hot) {
            EXPECT_EQ(convoke_plan_compile(plan.pointer), compiled);
            convoke_callback_compile(adapter.pointer);
            convoke_callback_compile(binder.pointer);
        }
        std::array<int, 6> results{};
        int* next = results.data();
        for (const convoke_callback* way : {callback.pointer, adapter.pointer, guard.pointer})
            convoke_call(plan.pointer, convoke_callback_address(way), next++, arguments.pointers.data());
        convoke_call(empty.pointer, convoke_callback_address(binder.pointer), next++, nullptr);
        const convoke_column rows{next, sizeof(int)};
        convoke_call_batch(plan.pointer, callee, 2, &rows, columns.data());
        for (const int arrived : results) EXPECT_EQ(arrived, static_cast<int>(most_params));
    }
}

TEST(Limits, Parameters) {
    capped([] {
        expect_every_way_to_carry(1, CONVOKE_OK);
        EXPECT_EQ(status_of_plan(std::vector(most_params + 1, number)), CONVOKE_LIMIT_EXCEEDED);

        std::vector params(most_params, &ffi_type_sint);
        ffi_cif cif;
        ASSERT_EQ(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, most_params, &ffi_type_sint, params.data()), FFI_OK);
        Arguments arguments(1);
        void* code = nullptr;
        auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
        const auto count = [](ffi_cif*, void* result, void** args, void* user) {
            Arguments::count(result, args, user);
        };
        ASSERT_EQ(ffi_prep_closure_loc(closure, &cif, count, &arguments, code), FFI_OK);
        ffi_arg arrived = 0;
        ffi_call(&cif, FFI_FN(code), &arrived, arguments.pointers.data());
        EXPECT_EQ(arrived, most_params);
        EXPECT_EQ(status_of_cif(std::vector(most_params + 1, &ffi_type_sint)), FFI_BAD_TYPEDEF);
    });
}

TEST(Limits, AStubThatIsTooLongStaysInterpreted) {
    capped([] { expect_every_way_to_carry(31, CONVOKE_LIMIT_EXCEEDED); });
}

/// A struct of libffi's, with a size of its own if it stands for a union.
struct Struct : ffi_type {
    explicit Struct(std::vector<ffi_type*> parts, std::size_t preset = 0)
        : ffi_type{preset, static_cast<unsigned short>(preset != 0 ? 1 : 0), FFI_TYPE_STRUCT, nullptr},
          members(std::move(parts)) {
        members.push_back(nullptr);
        elements = members.data();
    }
    std::vector<ffi_type*> members;
};

TEST(Limits, Nesting) {
    capped([] {
        std::array<OwnedType, most_levels + 1> levels;
        const convoke_type* inner = number;
        for (std::size_t i = 0; i < most_levels; inner = levels[i++].pointer)
            ASSERT_EQ(convoke_struct_new(&inner, 1, &levels[i].pointer), CONVOKE_OK);
        EXPECT_EQ(status_of_plan({inner}, inner), CONVOKE_OK);
        EXPECT_EQ(convoke_struct_new(&inner, 1, &levels.back().pointer), CONVOKE_LIMIT_EXCEEDED);
        EXPECT_EQ(convoke_array_new(inner, 1, &levels.back().pointer), CONVOKE_LIMIT_EXCEEDED);

        std::deque<Struct> structs;
        ffi_type* last = &ffi_type_sint;
        while (structs.size() < most_levels) last = &structs.emplace_back(std::vector{last});
        EXPECT_EQ(status_of_cif({last}, last), FFI_OK);
        Struct deeper({last});
        EXPECT_EQ(status_of_cif({&deeper}), FFI_BAD_TYPEDEF);
    });
}

TEST(Limits, Members) {
    capped([] {
        // 1,024 unions of 1,023 members: each of them is a member too.
        OwnedType inner, outer, larger;
        std::vector fields(1023, convoke_scalar(CONVOKE_F32));
        ASSERT_EQ(convoke_union_new(fields.data(), fields.size(), &inner.pointer), CONVOKE_OK);
        fields.assign(1024, inner.pointer);
        ASSERT_EQ(convoke_union_new(fields.data(), fields.size(), &outer.pointer), CONVOKE_OK);
        EXPECT_EQ(status_of_plan({outer.pointer}, outer.pointer), CONVOKE_OK);
        EXPECT_EQ(status_of_plan(std::vector<const convoke_type*>(4, outer.pointer)), CONVOKE_OK);
        EXPECT_EQ(status_of_plan(std::vector<const convoke_type*>(5, outer.pointer)), CONVOKE_LIMIT_EXCEEDED);
        fields.push_back(number);
        EXPECT_EQ(convoke_union_new(fields.data(), fields.size(), &larger.pointer), CONVOKE_LIMIT_EXCEEDED);
        fields.assign(most_members + 1, number);
        EXPECT_EQ(convoke_struct_new(fields.data(), most_members + 1, &larger.pointer), CONVOKE_LIMIT_EXCEEDED);
        EXPECT_EQ(convoke_struct_new(fields.data(), most_members, &larger.pointer), CONVOKE_OK);
    });
    capped([] {
        Struct inner(std::vector(1023, &ffi_type_uint8), 1);
        std::vector<ffi_type*> fields(1024, &inner);
        Struct outer(fields, 1);
        EXPECT_EQ(status_of_cif({&outer}), FFI_OK);
        fields.push_back(&ffi_type_uint8);
        Struct larger(fields, 1);
        EXPECT_EQ(status_of_cif({&larger}), FFI_BAD_TYPEDEF);

        std::deque<Struct> unions;
        ffi_type* last = &ffi_type_uint8;
        while (unions.size() < 64) last = &unions.emplace_back(std::vector{last, last}, 1);
        EXPECT_EQ(status_of_cif({last}), FFI_BAD_TYPEDEF);
    });
}

TEST(Limits, Bytes) {
    capped([] {
        const auto make = [](std::size_t size, OwnedType& made) {
            OwnedType array;
            const convoke_status status = convoke_array_new(convoke_scalar(CONVOKE_U8), size, &array.pointer);
            return status != CONVOKE_OK ? status : convoke_struct_new(&array.pointer, 1, &made.pointer);
        };
        OwnedType largest, half, more;
        EXPECT_EQ(make(most_bytes + 1, largest), CONVOKE_LIMIT_EXCEEDED);
        ASSERT_EQ(make(most_bytes, largest), CONVOKE_OK);
        ASSERT_EQ(make(most_bytes / 2, half), CONVOKE_OK);
        ASSERT_EQ(make(most_bytes / 2 + 1, more), CONVOKE_OK);
        EXPECT_EQ(status_of_plan({}, largest.pointer), CONVOKE_OK);
        EXPECT_EQ(status_of_plan({largest.pointer}), CONVOKE_OK);
        EXPECT_EQ(status_of_plan({half.pointer, half.pointer}), CONVOKE_OK);
        EXPECT_EQ(status_of_plan({half.pointer, more.pointer}), CONVOKE_LIMIT_EXCEEDED);
        EXPECT_EQ(status_of_plan(std::vector<const convoke_type*>(most_params, largest.pointer)),
                  CONVOKE_LIMIT_EXCEEDED);

        OwnedPlan from, to;
        OwnedCallback adapter;
        const void* const never_read = &from;
        ASSERT_EQ(convoke_plan_new(CONVOKE_DEFAULT, nothing, nullptr, 0, &from.pointer), CONVOKE_OK);
        ASSERT_EQ(convoke_plan_new(CONVOKE_DEFAULT, nothing, &largest.pointer, 1, &to.pointer), CONVOKE_OK);
        EXPECT_EQ(convoke_adapter_new(from.pointer, to.pointer, abort, &never_read, &adapter.pointer),
                  CONVOKE_LIMIT_EXCEEDED);

        Struct whole({&ffi_type_uint8}, most_bytes);
        Struct over({&ffi_type_uint8}, most_bytes + 1);
        EXPECT_EQ(status_of_cif({&whole}), FFI_OK);
        EXPECT_EQ(status_of_cif({}, &over), FFI_BAD_TYPEDEF);
        EXPECT_EQ(status_of_cif(std::vector<ffi_type*>(most_params, &whole)), FFI_BAD_TYPEDEF);
    });
}

#if defined(__x86_64__) || defined(__i386__)

struct Arena {
    std::span<const std::byte> code;
    convoke_convention convention;
    std::size_t param_count;
    /// Of `this`, in a custom convention.
    const char* place = nullptr;
};

/// Each offset of `this` makes other code. Returns where that is, or null if the plan stays interpreted.
const std::byte* compile_and_call(const Arena& arena, std::ptrdiff_t offset) {
    const std::vector params(arena.param_count, convoke_scalar(CONVOKE_POINTER));
    std::vector<const char*> places(arena.param_count);
    places[0] = arena.place;
    const convoke_signature signature{
        arena.convention, CONVOKE_HOST_COMPILER, nothing, params.data(), params.size(), 0, 0};
    const convoke_details details{CONVOKE_METHOD, offset, 0, 0, 0, arena.place != nullptr ? places.data() : nullptr,
                                  nullptr,        nullptr};
    OwnedPlan plan;
    OwnedCallback callback;
    std::intptr_t object = 0x1000;
    const auto note = [](void*, void* const* args, void* user) { std::memcpy(user, args[0], sizeof(void*)); };
    EXPECT_EQ(convoke_plan_with(&signature, &details, &plan.pointer), CONVOKE_OK);
    EXPECT_EQ(convoke_callback_new(plan.pointer, note, &object, &callback.pointer), CONVOKE_OK);
    const convoke_status status = convoke_plan_compile(plan.pointer);
    convoke_call(plan.pointer, convoke_callback_address(callback.pointer), nullptr,
                 std::vector<void*>(params.size(), &object).data());
    EXPECT_EQ(object, 0x1000 + offset);
    const bool is_compiled = convoke_plan_is_compiled(plan.pointer) != 0;
    EXPECT_EQ(status, is_compiled ? CONVOKE_OK : CONVOKE_LIMIT_EXCEEDED);
    return is_compiled ? *reinterpret_cast<const std::byte**>(plan.pointer) : nullptr;
}

TEST(Limits, EachArenaOfCodeFillsToItsEndThenTheOuterOnesAndThenPlansStayInterpreted) {
    capped([] {
        constexpr bool is_32 = sizeof(void*) == 4;
        const Arena arenas[] = {{isa::convoke_generated_leaf_code, is_32 ? CONVOKE_THISCALL : CONVOKE_DEFAULT, 1},
                                {isa::convoke_generated_saving_code, CONVOKE_USERCALL, 500, is_32 ? "ebx" : "rbx"},
                                {isa::convoke_generated_code, CONVOKE_DEFAULT, 500}};
        constexpr std::ptrdiff_t first = 1000;
        std::ptrdiff_t offset = first;
        std::ptrdiff_t step = 0;
        for (const Arena& arena : arenas) {
            const std::byte* const end = std::to_address(arena.code.end());
            const std::byte* last = nullptr;
            for (offset = first;; ++offset) {
                const std::byte* code = compile_and_call(arena, offset);
                ASSERT_NE(code, nullptr);
                if (code < arena.code.data() || code >= end) break;
                step = last != nullptr ? code - last : 0;
                last = code;
            }
            EXPECT_LT(end - last, 2 * step);
        }
        const std::ptrdiff_t first_outside = offset;
        while (compile_and_call(arenas[2], offset) != nullptr) ++offset;
        EXPECT_GT((offset - first_outside) * step, 11 << 20);
        EXPECT_LE((offset - first_outside) * step, 12 << 20);
        for (const std::ptrdiff_t known : {first, first_outside})
            EXPECT_NE(compile_and_call(arenas[2], known), nullptr) << "code that is there is still found";
    });
}

#endif

}  // namespace
}  // namespace convoke::stress

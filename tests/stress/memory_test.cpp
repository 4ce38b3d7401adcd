// Memory that runs out at any moment, and memory that must come back.

#include <convoke/variadic.h>
#include <ffi.h>
#include <sys/mman.h>

#include <climits>

#include "faults.hpp"
#include "mappings.hpp"
#include "owned.hpp"
#include "subject/subject.hpp"
#include "support/isolation.hpp"

namespace convoke::stress {
namespace {

using testing::enough_to_compile;

const Api linked;

/// Whether a story may go on.
bool succeeds(convoke_status status) {
    if (status == CONVOKE_OK) return true;
    EXPECT_TRUE(status == CONVOKE_OUT_OF_MEMORY || status == CONVOKE_NO_EXECUTABLE_MEMORY)
        << convoke_status_text(status);
    EXPECT_GT(faults.requests, faults.first_failure);
    EXPECT_GE(faults.first_failure, 0);
    return false;
}

/// Runs the story in a new process, with failures, and then without. Gives what the first run asked for,
/// and what the libraries hold in the end.
Faults try_story(void (*story)(), Faults plan) {
    static auto* const outcome =
        static_cast<Faults*>(mmap(nullptr, sizeof(Faults), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    testing::in_child([&] {
        faults = plan;
        story();
        outcome->requests = faults.requests;
        faults.first_failure = faults.last_failure = -1;
        story();
        outcome->held = faults.held;
    });
    return *outcome;
}

/// Fails each request alone, and with all after it. Returns what the story leaves held, which failures must not change.
Faults::Held fail_each_request(void (*story)(), long at_least, long may_stay_mapped = 0) {
    Faults clean;
    for (const bool refuses_mprotect : {false, true}) {
        clean = try_story(story, {.refuses_mprotect = refuses_mprotect, .held = {}});
        EXPECT_GE(clean.requests, at_least);
        EXPECT_EQ(clean.held.files, 0);
        EXPECT_EQ(clean.held.locks_across_heap, 0);
        for (long request = 0; request < clean.requests && !::testing::Test::HasFailure(); ++request) {
            for (const long last : {request, LONG_MAX}) {
                SCOPED_TRACE(::testing::Message()
                             << "failing " << request << " to " << last << ", refusing " << refuses_mprotect);
                Faults::Held held = try_story(story, {0, request, last, refuses_mprotect, {}}).held;
                if (held.mapped_bytes == clean.held.mapped_bytes + may_stay_mapped)
                    held.mapped_bytes -= may_stay_mapped;
                EXPECT_TRUE(held == clean.held);
            }
        }
    }
    return clean.held;
}

TEST(Faults, InTypesPlansCallbacksAdaptersGuardsAndBatches) {
    const auto story = [] {
        Random random(1);
        const Subject subject(linked, 13);
        if (!succeeds(subject.status())) return;
        subject.use(random);
        subject.compile();
        // So do batches and guarded calls, by themselves.
        for (int use = 0; use < 40; ++use) subject.use(random);
    };
    EXPECT_TRUE(fail_each_request(story, 25) == Faults::Held{});
}

TEST(Faults, InANewBlockOfCallbacks) {
    const auto story = [] {
        Random random(1);
        const Subject subject(linked, 3);
        if (succeeds(subject.status())) succeeds(subject.churn(Subject::crowd, random));
    };
    EXPECT_EQ(fail_each_request(story, 8).blocks, 0);
}

/// More than the libraries keep on the stack while they work.
constexpr std::size_t many = 20;

template <std::size_t index>
void return_argument(void* result, void* const* args, void* /*user*/) {
    *static_cast<int*>(result) = *static_cast<int*>(args[index]);
}

void expect_call_to_return_argument(const convoke_plan* plan, const convoke_callback* callback) {
    int value = 77;
    const std::vector<void*> args(many, &value);
    for (int use = 0; use < enough_to_compile / 3; ++use) {
        int result = 0;
        convoke_call(plan, convoke_callback_address(callback), &result, args.data());
        ASSERT_EQ(result, value);
    }
}

TEST(Faults, InLayoutsClassesAndCustomConventions) {
    const auto story = [] {
        const convoke_type* number = convoke_scalar(CONVOKE_I32);
        OwnedType vector, complex, members, object;
        const convoke_field fields[] = {{number, 0, CONVOKE_FIELD_PLAIN, 0, 0},
                                        {number, 4, CONVOKE_FIELD_FLEXIBLE, 0, 0}};
        const convoke_layout layout{fields, 2, 4, 4, 0};
        const convoke_lifetime lifetime{nullptr, [](void*, void*) {}, nullptr};
        if (!succeeds(convoke_vector_new(number, 4, &vector.pointer)) ||
            !succeeds(convoke_complex_new(number, &complex.pointer)) ||
            !succeeds(convoke_layout_new(&layout, &members.pointer)) ||
            !succeeds(convoke_class_new(members.pointer, CONVOKE_DESTRUCTOR, &lifetime, &object.pointer)))
            return;
        for (const bool is_custom : {false, true}) {
            const std::vector params(many, is_custom ? number : object.pointer);
            const std::vector<const char*> places(many);
            const convoke_signature signature{is_custom ? CONVOKE_USERCALL : CONVOKE_DEFAULT,
                                              CONVOKE_HOST_COMPILER,
                                              number,
                                              params.data(),
                                              many,
                                              0,
                                              0};
            convoke_details details{};
            if (is_custom) details.places = places.data();
            OwnedPlan plan;
            OwnedCallback callback;
            if (!succeeds(convoke_plan_with(&signature, &details, &plan.pointer)) ||
                !succeeds(convoke_callback_new(plan.pointer, return_argument<many - 1>, nullptr, &callback.pointer)))
                return;
            expect_call_to_return_argument(plan.pointer, callback.pointer);
        }
    };
    EXPECT_TRUE(fail_each_request(story, 20) == Faults::Held{});
}

TEST(Faults, InVariadicCallbacksAndLists) {
    const auto story = [] {
        const std::vector types(many, convoke_scalar(CONVOKE_I32));
        const auto handler = [](void* result, void* const* /*args*/, convoke_varargs* rest, void* /*user*/) {
            EXPECT_EQ(convoke_varargs_next(rest, convoke_scalar(CONVOKE_I32), result), CONVOKE_OK);
        };
        OwnedPlan named, whole;
        OwnedCallback callback;
        if (!succeeds(convoke_variadic_plan_new(CONVOKE_DEFAULT, types[0], types.data(), 1, 1, &named.pointer)) ||
            !succeeds(convoke_variadic_plan_new(CONVOKE_DEFAULT, types[0], types.data(), 1, many, &whole.pointer)) ||
            !succeeds(convoke_variadic_callback_new(named.pointer, handler, nullptr, &callback.pointer)))
            return;
        expect_call_to_return_argument(whole.pointer, callback.pointer);

        const int value = 5;
        const std::vector<const void*> values(many, &value);
        Owned<convoke_varargs, convoke_varargs_free> list;
        if (!succeeds(convoke_varargs_new(CONVOKE_DEFAULT, types.data(), values.data(), many, &list.pointer))) return;
        int found = 0;
        handler(&found, nullptr, list.pointer, nullptr);
        EXPECT_EQ(found, value);
    };
    EXPECT_TRUE(fail_each_request(story, 8) == Faults::Held{});
}

TEST(Faults, InTheLibffiReplacement) {
    const auto story = [] {
        ffi_type* members[] = {&ffi_type_sint,  &ffi_type_uchar, &ffi_type_uchar,
                               &ffi_type_uchar, &ffi_type_uchar, nullptr};
        ffi_type small{0, 0, FFI_TYPE_STRUCT, members};
        ffi_type large{100, 4, FFI_TYPE_STRUCT, members};
        std::vector params(many, &ffi_type_sint);
        params[0] = &small;
        params[1] = &large;
        params[2] = &ffi_type_complex_float;
        ffi_cif cif;
        ASSERT_EQ(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, many, &ffi_type_sint, params.data()), FFI_OK);
        void* code = nullptr;
        Owned<void, ffi_closure_free> closure;
        Owned<ffi_call_plan, ffi_call_plan_free> plan;
        closure.pointer = ffi_closure_alloc(sizeof(ffi_closure), &code);
        plan.pointer = ffi_call_plan_alloc(&cif);
        if (!succeeds(closure.pointer != nullptr && plan.pointer != nullptr ? CONVOKE_OK : CONVOKE_OUT_OF_MEMORY))
            return;
        const auto last = [](ffi_cif*, void* result, void** args, void* user) {
            return_argument<many - 1>(result, args, user);
        };
        ASSERT_EQ(ffi_prep_closure_loc(static_cast<ffi_closure*>(closure.pointer), &cif, last, nullptr, code), FFI_OK);
        int value[25] = {77};
        std::vector<void*> args(many, value);
        for (int use = 0; use < enough_to_compile / 3; ++use) {
            ffi_sarg result = 0;
            ffi_call_plan_invoke(plan.pointer, FFI_FN(code), &result, args.data());
            ASSERT_EQ(result, 77);
        }
    };
    // The row and its plan. A cif that got none leaves the room for habits.
    EXPECT_TRUE((fail_each_request(story, 10, 2 << 20) == Faults::Held{.blocks = 2}));
}

TEST(Faults, TheLibffiReplacementPreparesAndCallsWithNoMemoryAtAll) {
    testing::in_child([] {
        void* code = nullptr;
        auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
        faults.first_failure = 0;
        faults.last_failure = LONG_MAX;
        ffi_type* members[] = {&ffi_type_float, &ffi_type_uchar, nullptr};
        ffi_type small{0, 0, FFI_TYPE_STRUCT, members};
        const auto last = [](ffi_cif* cif, void* result, void** args, void*) {
            *static_cast<ffi_sarg*>(result) = *static_cast<int*>(args[cif->nargs - 1]);
        };
        for (const unsigned count : {2U, 2000U}) {
            for (ffi_type* other : {&ffi_type_sint, &small}) {
                std::vector params(count, other);
                params.back() = &ffi_type_sint;
                ffi_cif cif;
                ASSERT_EQ(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, count, &ffi_type_sint, params.data()), FFI_OK);
                ASSERT_EQ(ffi_prep_closure_loc(closure, &cif, last, nullptr, code), FFI_OK);
                int value[2] = {77};
                ffi_sarg result = 0;
                ffi_call(&cif, FFI_FN(code), &result, std::vector<void*>(count, value).data());
                EXPECT_EQ(result, 77);
            }
        }
    });
}

TEST(Unloading, LeavesNoCodeAndNoHandlerOfFork) {
    const long before = executable_bytes();
    void* library = dlopen(CONVOKE_SHARED_LIBRARY, RTLD_NOW);
    ASSERT_NE(library, nullptr);
    {
        const Api api(library);
        const Subject subject(api, 13);
        subject.compile();
        convoke_plan* plan = nullptr;
        ASSERT_EQ(api.plan_new(CONVOKE_DEFAULT, api.scalar(CONVOKE_VOID), nullptr, 0, &plan), CONVOKE_OK);
        // Three blocks of them.
        std::vector<convoke_callback*> callbacks(20'000);
        for (convoke_callback*& callback : callbacks)
            ASSERT_EQ(api.callback_new(plan, return_argument<0>, nullptr, &callback), CONVOKE_OK);
        for (convoke_callback* callback : callbacks) api.callback_free(callback);
        api.plan_free(plan);
    }
    EXPECT_GT(executable_bytes(), before);
    dlclose(library);
    EXPECT_EQ(executable_bytes(), before);
    testing::in_child([] {});
}

TEST(Unloading, TheLibffiReplacementStaysWithItsTable) {
    testing::in_child([] {
        void* library = dlopen(CONVOKE_LIBFFI, RTLD_NOW);
        ASSERT_NE(library, nullptr);
        dlclose(library);
        EXPECT_EQ(dlopen(CONVOKE_LIBFFI, RTLD_NOW | RTLD_NOLOAD), library);
    });
}

}  // namespace
}  // namespace convoke::stress

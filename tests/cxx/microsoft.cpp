// Microsoft's C++ ABI, against foreign/microsoft.cpp.

#if defined(__i386__) || defined(__x86_64__)

#include "tracked.hpp"

#ifdef __x86_64__
#define MICROSOFT extern "C" __attribute__((ms_abi))
#else
#define MICROSOFT extern "C"
#endif

MICROSOFT void* microsoft_widget(void* room, int base);
MICROSOFT void microsoft_copy(void* to, void* from);
MICROSOFT void microsoft_make(void* to, int value);
MICROSOFT int microsoft_read(void* object);
MICROSOFT void microsoft_destroy(void* object);
MICROSOFT int* microsoft_alive();
MICROSOFT int microsoft_misplaced();
MICROSOFT int microsoft_use(void* second);

namespace convoke::testing {
namespace {

struct IntPair {
    int a, b;
};

/// Room for a Pinned or a Widget.
struct Room {
    void* words[4];
};

class Microsoft : public ::testing::Test {
protected:
    void TearDown() override {
        EXPECT_EQ(*microsoft_alive(), 0);
        EXPECT_EQ(microsoft_misplaced(), 0);
    }

    static CallOptions method_of_second(std::size_t slot) {
        return {.compiler = CONVOKE_MSVC, .this_offset = 2 * sizeof(void*), .slot = slot};
    }

    const DataType pinned =
        DataType::class_of(DataType::struct_of({CONVOKE_POINTER, CONVOKE_I32}),
                           CONVOKE_CONSTRUCTOR | CONVOKE_COPY_CONSTRUCTOR | CONVOKE_DESTRUCTOR,
                           {[](void* to, void* from, void* /*user*/) { microsoft_copy(to, from); },
                            [](void* object, void* /*user*/) { microsoft_destroy(object); }, nullptr});
    const DataType small = DataType::class_of(DataType::struct_of({CONVOKE_I32}), CONVOKE_DESTRUCTOR,
                                              {nullptr, [](void*, void*) { --*microsoft_alive(); }, nullptr});
    Room room{};
    void* widget = microsoft_widget(&room, 5);
};

TEST_F(Microsoft, TheCalleeDestroysWhatTheCallConstructs) {
    const CallPlan join = CallPlan::method(pinned, {CONVOKE_I32, pinned, small}, method_of_second(2)).value();
    each_way(join, [&] {
        Room argument{};
        Room result{};
        microsoft_make(&argument, 300);
        int number = 20;
        int bytes_of_small = 4000;
        ++*microsoft_alive();
        void* args[] = {&widget, &number, &argument, &bytes_of_small};
        join.invoke(nullptr, &result, args);
        EXPECT_EQ(microsoft_read(&result), 4325);
        EXPECT_EQ(*microsoft_alive(), 2);
        microsoft_destroy(&result);
        microsoft_destroy(&argument);
    });
}

TEST_F(Microsoft, AnAdapterLetsGccCallAMethod) {
    // Microsoft's method returns even this through a hidden pointer, which follows `this`.
    const CallPlan plan = CallPlan::of<IntPair (Room::*)(IntPair)>(method_of_second(1)).value();
    const auto swap = adapt<IntPair(IntPair)>(plan, nullptr, widget).value();
    each_way(swap, [&] {
        const IntPair swapped = swap.get()({1, 2});
        EXPECT_EQ(swapped.a, 7);
        EXPECT_EQ(swapped.b, 1);
    });
}

TEST_F(Microsoft, CallbacksImplementAnInterface) {
    const CallOptions options{.compiler = CONVOKE_MSVC};
    const CallPlan join = CallPlan::method(pinned, {CONVOKE_I32, pinned, small}, options).value();
    const CallPlan swap = CallPlan::method(type_of<IntPair>(), {type_of<IntPair>()}, options).value();
    Vtable table(3);
    const auto swapped = +[](void* /*self*/, IntPair pair) { return IntPair{pair.b, pair.a}; };
    ASSERT_EQ(table.set(1, adapt(swap, *CallPlan::of<decltype(swapped)>(), swapped)), CONVOKE_OK);
    const auto joined = [](void* result, void* const* args) {
        microsoft_make(result, *static_cast<int*>(args[1]) + microsoft_read(args[2]) + *static_cast<int*>(args[3]));
    };
    ASSERT_EQ(table.set(2, Callback<void()>::make(join, joined)), CONVOKE_OK);
    const void* object = table.get();
    each_way(join, [&] { EXPECT_EQ(microsoft_use(&object), 32121); });
}

}  // namespace
}  // namespace convoke::testing

#endif

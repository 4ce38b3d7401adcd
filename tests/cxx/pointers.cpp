// Callbacks, adapters and batches, in each convention that the compiler has.

#include <array>

#include "conventions.hpp"
#include "tracked.hpp"

namespace convoke::testing {
namespace {

struct Triple {
    double x;
    int y, z;
};

/// The compiler calls a lambda through the one type, and the plan calls the same pointer.
template <typename Small, typename Large, typename = detail::PrototypeOf<Small>>
void check_convention(const char* name) {
    SCOPED_TRACE(name);
    const int captured = 1000;
    const Callback sum([&](auto a, int b, int c) { return captured + a * 100 + b * 10 + c; });
    const Small pointer = sum;
    EXPECT_EQ(pointer(1, 2, 3), 1123);
    EXPECT_EQ(CallPlan::of<Small>()->template call<int>(pointer, 4, 5, 6), 1456);

    const auto large = Callback<Large>::make([&](const Tracked& a, Triple b, long long c) {
                           return Triple{b.x, captured + a.value(), b.z + static_cast<int>(c >> 32)};
                       }).value();
    each_way(large, [&] {
        const Triple result = large.get()(Tracked(1), {0.5, 2, 3}, 4LL << 32);
        EXPECT_TRUE(result.x == 0.5 && result.y == 1001 && result.z == 7);
    });
}

TEST(Callback, TakesEachConventionFromTheReceivingType) {
#define CHECK(attributes)                                            \
    check_convention<int(__attribute__(attributes)*)(int, int, int), \
                     Triple(__attribute__(attributes)*)(Tracked, Triple, long long)>(#attributes);
    EACH_CONVENTION(CHECK)
}

using Other = int(OTHER_CONVENTION*)(int, double);

int use_other(Other function) { return function(3, 4.0); }
int use_plain(int (*function)(int, double) noexcept) { return function(5, 6.0); }
int weigh(int a, double b) { return a * 10 + static_cast<int>(b); }

TEST(Callback, ConvertsToSeveralTypesAndKeepsEachPointer) {
    int calls = 0;
    Callback first([&](int a, double b) { return ++calls * 100 + weigh(a, b); });
    const Other pointer = first;
    const auto moved = std::move(first);
    EXPECT_EQ(use_other(moved), 134);
    EXPECT_EQ(use_plain(moved), 256);
    EXPECT_EQ(moved.as<Other>().value(), pointer);
    static_assert(!std::is_convertible_v<decltype(moved), Other>, "the pointer would dangle");
    static_assert(!std::is_convertible_v<decltype(moved)&, int (*)(int)>);

    const auto typed = make_callback(weigh).value();
    EXPECT_EQ(use_other(typed), 34);
}

struct Scale {
    int factor;
    [[nodiscard]] int apply(int a, double b) const { return factor * weigh(a, b); }
};

TEST(Callback, BindsAMethod) {
    const Scale twice{2};
    const Callback borrowed(&Scale::apply, &twice);
    EXPECT_EQ(use_other(borrowed), 68);
    const auto owning = Callback<Other>::make(&Scale::apply, std::make_unique<Scale>(3)).value();
    EXPECT_EQ(use_other(owning), 102);
}

int describe(const Triple& triple, int a, long long wide, double b) {
    return triple.z + weigh(a, b) + static_cast<int>(wide);
}

TEST(Adapter, BindsArguments) {
    EXPECT_EQ(use_other(adapt<Other>(weigh)->get()), 34);
    Triple triple{0, 0, 100};
    const auto bound = adapt<Other>(describe, triple, unbound, 2000).value();
    triple.z = 500;
    each_way(bound, [&] { EXPECT_EQ(use_other(bound), 2534); });

    const CallPlan to = CallPlan::make(CONVOKE_I32, {CONVOKE_I32, CONVOKE_F64}).value();
    EXPECT_EQ(adapt<int(double)>(to, weigh, 7)->get()(8.0), 78);
    EXPECT_EQ(adapt<int(double)>(to, weigh).status(), CONVOKE_PLANS_DIFFER);
    EXPECT_EQ(adapt<int()>(to, weigh, 1, 2.0, 3).status(), CONVOKE_PLANS_DIFFER);
}

#if defined(__i386__) || defined(__x86_64__)
TEST(Adapter, CrossesACustomConvention) {
    const CallOptions custom{.convention = CONVOKE_USERCALL, .places = {"esi"}, .result_place = "ecx"};
    const auto callback = Callback<int(int, double)>::make(weigh, custom).value();
    const CallPlan plan = CallPlan::of<int(int, double)>(custom).value();
    EXPECT_EQ(use_other(adapt<Other>(plan, callback.get())->get()), 34);
    EXPECT_EQ(CallPlan::of<int()>(custom).status(), CONVOKE_BAD_PLACE);
}
#endif

#ifdef __ARM_PCS_VFP
__attribute__((pcs("aapcs"))) double soft_product(float a, double b) { return a * b; }

TEST(Adapter, BridgesSoftAndHardFloat) {
    using Product = double(float, double);
    const CallOptions soft{.convention = CONVOKE_AAPCS};
    const auto hard = adapt<Product>(*CallPlan::of<Product>(soft), soft_product).value();
    each_way(hard, [&] { EXPECT_EQ(hard.get()(1.5F, 4), 6); });

    const auto callback = Callback<Product>::make([](float a, double b) { return a - b; }, soft).value();
    double(__attribute__((pcs("aapcs"))) * pointer)(float, double) = callback.get();
    each_way(callback, [&] { EXPECT_EQ(pointer(1.5F, 4), -2.5); });
}
#endif

TEST(Batch, StopsAtTheShortestColumn) {
    const CallPlan plan = CallPlan::of<decltype(weigh)>().value();
    const std::vector<Triple> rows{{1, 0, 4}, {2, 0, 5}, {3, 0, 6}};
    each_way(plan, [&] {
        std::array<int, 4> results{};
        EXPECT_EQ(plan.call_batch(weigh, results, {{rows, &Triple::z}, {rows, &Triple::x}}), 3U);
        EXPECT_EQ(results, (std::array{41, 52, 63, 0}));
        const Column backwards(&rows[2].x, -std::ptrdiff_t{sizeof(Triple)}, 2);
        EXPECT_EQ(plan.call_batch(weigh, results, {Column::repeat(9), backwards}), 2U);
        EXPECT_EQ(results, (std::array{93, 92, 63, 0}));
        EXPECT_THROW(plan.call_batch(weigh, results, {results}), Error);
    });
}

TEST(Batch, CopiesObjectsAndMayHaveNoResult) {
    static int total = 0;
    // NOLINTNEXTLINE(performance-unnecessary-value-param)
    const auto count = +[](Tracked given) { total += given.value(); };
    {
        const Tracked rows[] = {Tracked(1), Tracked(20)};
        EXPECT_EQ(CallPlan::of<void(Tracked)>()->call_batch(count, {rows}), 2U);
    }
    EXPECT_EQ(total, 21);
    EXPECT_TRUE(Tracked::alive.empty());
}

}  // namespace

// In an unnamed namespace, the compiler could conclude that nothing implements these.
struct Named {
    virtual int OTHER_CONVENTION id(double scale) noexcept = 0;
};
struct Shape : Named {
    virtual int sides() = 0;
    virtual ~Shape() = default;
    [[nodiscard]] virtual Tracked grow(Tracked by, Triple at) const = 0;
};

namespace {

TEST(Implementation, AnswersVirtualCalls) {
    Implementation<Shape> made;
    const Shape* const address = made.get();
    EXPECT_EQ(made.set(&Shape::id, [&](Named* self, double scale) { return self == address ? weigh(1, scale) : 0; }),
              CONVOKE_OK);
    EXPECT_EQ(made.set(&Shape::sides, [] { return 5; }), CONVOKE_OK);
    EXPECT_EQ(made.set(&Shape::grow, [](const Tracked& by, Triple at) { return Tracked(by.value() + at.z); }),
              CONVOKE_OK);
    int destroyed = 0;
    made.on_destroy([&] { ++destroyed; });

    const Implementation<Shape> shape = std::move(made);
    EXPECT_EQ(shape->id(2), 12);
    EXPECT_EQ(shape->sides(), 5);
    EXPECT_EQ(shape->grow(Tracked(1), {0, 0, 20}).value(), 21);
    EXPECT_EQ(dynamic_cast<Shape*>(static_cast<Named*>(shape.get())), address);
    shape->~Shape();
    delete shape.get();
    EXPECT_EQ(destroyed, 2);
    EXPECT_TRUE(Tracked::alive.empty());
}

TEST(Vtable, IsFilledFromARunTimeDescription) {
    const CallPlan plan = CallPlan::method(CONVOKE_I32, {}).value();
    const auto answer = [](void* result, void* const* /*args*/) { *static_cast<int*>(result) = 8; };
    Vtable table(5, &typeid(Shape));
    EXPECT_EQ(table.set(1, Callback<void()>::make(plan, answer)), CONVOKE_OK);
    EXPECT_EQ(table.set(5, Callback<void()>::make(plan, answer)), CONVOKE_BAD_METHOD);
    EXPECT_EQ(table.set(&Scale::apply, weigh), CONVOKE_BAD_METHOD);
    const void* object = table.get();
    EXPECT_EQ(std::launder(reinterpret_cast<Shape*>(&object))->sides(), 8);
}

}  // namespace
}  // namespace convoke::testing

// Classes by value, methods, constructors and destructors. The compiler builds the other side of each call.

#include <string>

#include "tracked.hpp"

// NOLINTBEGIN(performance-unnecessary-value-param): values are the point.

namespace convoke::testing {
namespace {

using std::string;

const string long_text(40, 'x');

Tracked add(Tracked a, int b, Tracked c) {
    if (b < 0) throw string("negative");
    return Tracked(a.value() + b + c.value());
}

TEST(Classes, AreCopiedOnceAndDestroyedOnce) {
    const CallPlan plan = CallPlan::of<decltype(add)>().value();
    each_way(plan, [&] {
        const Tracked one(1);
        EXPECT_EQ(plan.call<Tracked>(add, one, 20, Tracked(300)).value(), 321);
        EXPECT_EQ(Tracked::copies, 2);
    });
}

TEST(Classes, AreDestroyedWhenTheCalleeOrALaterCopyThrows) {
    const CallPlan plan = CallPlan::of<decltype(add)>().value();
    each_way(plan, [&] {
        EXPECT_THROW(plan.call<Tracked>(add, Tracked(1), -2, Tracked(3)), string);
        EXPECT_THROW(plan.call<Tracked>(add, Tracked(1), 2, Tracked(Tracked::uncopyable)), int);
        EXPECT_THROW(plan.call<Tracked>(add, Tracked(Tracked::uncopyable), 2, Tracked(3)), int);
        EXPECT_THROW(std::ignore = guarded_call<Tracked>(plan, add, Tracked(1), -2, Tracked(3)), string);
    });
}

TEST(Classes, ReachALambdaWithNoCopy) {
    const auto callback = make_callback(add).value();
    each_way(callback, [&] {
        EXPECT_EQ(callback.get()(Tracked(1), 20, Tracked(300)).value(), 321);
        EXPECT_THROW(callback.get()(Tracked(1), -2, Tracked(3)), string);
        EXPECT_EQ(Tracked::copies, 0);
    });
}

TEST(Classes, ReachAHandler) {
    const CallPlan plan = CallPlan::of<decltype(add)>().value();
    const auto callback = Callback<decltype(add)>::make(plan, [](void* result, void* const* args) {
                              ::new (result) Tracked(add(*static_cast<Tracked*>(args[0]), *static_cast<int*>(args[1]),
                                                         *static_cast<Tracked*>(args[2])));
                          }).value();
    each_way(plan, [&] {
        EXPECT_EQ(callback.get()(Tracked(1), 20, Tracked(300)).value(), 321);
        EXPECT_THROW(callback.get()(Tracked(1), -2, Tracked(3)), string);
    });
}

TEST(Classes, ThatOnlyMoveAreMoved) {
    using Owner = std::unique_ptr<Tracked>;
    const auto pass_on = +[](Owner owner) { return owner; };
    const CallPlan plan = CallPlan::of<Owner(Owner)>().value();
    each_way(plan, [&] {
        Owner owner = std::make_unique<Tracked>(7);
        const Tracked* object = owner.get();
        EXPECT_EQ(plan.call<Owner>(pass_on, std::move(owner)).get(), object);
        EXPECT_TRUE(Tracked::alive.empty());
    });
}

struct Person {
    string name;
    double height;
};
struct OnlyDestroys {
    float value;
    ~OnlyDestroys() { value = 0; }
};
struct alignas(32) Aligned {
    Tracked part;
    [[nodiscard]] bool is_aligned() const { return reinterpret_cast<std::uintptr_t>(this) % alignof(Aligned) == 0; }
};

/// Arm starts only the second at an even register.
struct alignas(2 * sizeof(long)) AlignedWhole {
    long low, high;
};
struct AlignedMember {
    alignas(2 * sizeof(long)) long low;
    long high;
};

template <typename T>
T round_trip(const T& value) {
    const auto identity = +[](int /*before*/, T given, double beyond) { return beyond == 2.5 ? given : T{}; };
    return CallPlan::of<decltype(identity)>().value().template call<T>(identity, 1, value, 2.5);
}

TEST(Classes, OfEachSortAgreeWithTheCompiler) {
    EXPECT_EQ(round_trip(string("short")), "short");
    EXPECT_EQ(round_trip(Person{long_text, 1.5}).name, long_text);
    EXPECT_EQ(round_trip(OnlyDestroys{4}).value, 4);
    // A pair of numbers has an assignment of its own, and still travels in registers.
    EXPECT_EQ(round_trip(std::pair(1.5F, 2.5F)), std::pair(1.5F, 2.5F));
    EXPECT_EQ(round_trip(std::pair(long_text, 2)).first, long_text);
    EXPECT_EQ(round_trip(std::string_view("view")), "view");
    EXPECT_EQ(round_trip(AlignedWhole{1, 2}).high, 2);
    EXPECT_EQ(round_trip(AlignedMember{1, 2}).high, 2);
    EXPECT_TRUE(round_trip(&Person::height) == &Person::height);
    EXPECT_TRUE(round_trip(&Tracked::value) == &Tracked::value);
    const auto is_aligned = +[](char /*before*/, Aligned given) { return given.is_aligned(); };
    EXPECT_TRUE(CallPlan::of<decltype(is_aligned)>()->call<bool>(is_aligned, 'a', Aligned{Tracked(1)}));
}

struct Left {
    virtual ~Left() = default;
    virtual int left() { return number; }
    int number = 1;
};
struct Right {
    virtual ~Right() = default;
    [[nodiscard]] virtual string greet(string name) const { return name; }
    [[nodiscard]] string own(int more) const noexcept { return label + std::to_string(more); }
    string label = "right";
};
struct Both : Left, Right {
    [[nodiscard]] string greet(string name) const override { return label + std::to_string(number) + name; }
    Tracked part{0};
};

std::ptrdiff_t offset_of_right(const Both& both) {
    return reinterpret_cast<const char*>(static_cast<const Right*>(&both)) - reinterpret_cast<const char*>(&both);
}

TEST(Methods, AreReachedThroughASecondBase) {
    const DataType text = type_of<string>();
    // Two destructors come first.
    const CallPlan plan = CallPlan::method(text, {text}, {.this_offset = offset_of_right({}), .slot = 2}).value();
    each_way(plan, [&] {
        const Both both;
        EXPECT_EQ(plan.call_virtual<string>(&both, long_text), "right1" + long_text);
    });
}

TEST(Methods, AreDeducedFromPointersToThem) {
    string (Both::* const greet)(string) const = &Right::greet;
    string (Both::* const own)(int) const noexcept = &Right::own;
    Both both;
    EXPECT_EQ(place_of(greet).slot, 2U);
    EXPECT_EQ(place_of(own).this_offset, offset_of_right(both));
    EXPECT_EQ(CallPlan::of(greet)->call_virtual<string>(&both, string("!")), "right1!");
    EXPECT_EQ(CallPlan::of(own)->call<string>(own, &both, 5), "right5");
    EXPECT_EQ(CallPlan::of(&Left::left)->call<int>(&Left::left, &both), 1);
    EXPECT_EQ(adapt<string(string)>(greet, &both)->get()("?"), "right1?");
    EXPECT_EQ(make_callback(own, &both)->get()(6), "right6");
}

}  // namespace

struct Built {
    Built(Tracked given, double scale);
    virtual ~Built();
    Tracked part;
};
Built::Built(Tracked given, double scale) : part(static_cast<int>(given.value() * scale)) {}
Built::~Built() = default;

#if defined(_WIN32) && defined(__i386__)
#define SYMBOL(name) "_" name
#else
#define SYMBOL(name) name
#endif
// C++ gives a constructor no address.
extern const char construct_built[] __asm__(SYMBOL("_ZN7convoke7testing5BuiltC1ENS0_7TrackedEd"));

namespace {

TEST(Methods, ConstructAndDestroy) {
    const CallPlan construct = CallPlan::constructor({type_of<Tracked>(), CONVOKE_F64}).value();
    const CallPlan destroy = CallPlan::destructor({.slot = 0}).value();
    each_way(construct, [&] {
        alignas(Built) std::byte room[sizeof(Built)];
        construct.call(construct_built, room, Tracked(4), 2.5);
        EXPECT_EQ(std::launder(reinterpret_cast<Built*>(room))->part.value(), 10);
        destroy.call_virtual(room);
    });
}

}  // namespace
}  // namespace convoke::testing

// NOLINTEND(performance-unnecessary-value-param)

#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "api.hpp"

namespace convoke::stress {

/// SplitMix64, which is safe in a signal handler.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t operator()() {
        std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
        return mixed ^ mixed >> 31;
    }
    std::size_t below(std::size_t bound) { return static_cast<std::size_t>((*this)() % bound); }

private:
    std::uint64_t state_;
};

/// Ends the process unless the claim holds.
void require(bool holds, const char* claim);

/// The bytes of a value that are not padding.
struct Shape {
    static constexpr std::size_t largest = 256;

    std::size_t size = 0;
    std::bitset<largest> data{};
};

/// A random signature, with a callback, an adapter and a guard of it. The callback's result is a hash of
/// every byte of its arguments, so one wrong byte on any way to it, or back, shows.
class Subject {
public:
    static constexpr std::size_t most_params = 20;
    /// More callbacks than there are fixed trampolines.
    static constexpr std::size_t crowd = 600;

    Subject(const Api& api, std::uint64_t seed);
    ~Subject();
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;

    /// The first failure in making it, after which it cannot be used.
    [[nodiscard]] convoke_status status() const { return status_; }
    [[nodiscard]] bool is_compiled() const { return api_.plan_is_compiled(plan_) != 0; }
    /// Objects that it took to make.
    [[nodiscard]] std::size_t objects() const { return objects_; }

    /// Calls it one way or another, and returns how often. Any thread or signal handler may.
    std::size_t use(Random& random) const;
    void compile() const;
    /// Makes, calls and frees that many more callbacks, at most a crowd.
    [[nodiscard]] convoke_status churn(std::size_t count, Random& random) const;

private:
    struct alignas(16) Value : std::array<unsigned char, Shape::largest> {};
    struct Row {
        std::array<Value, most_params> args;
        Value result;
    };

    bool note(convoke_status status);
    const convoke_type* make_type(Random& random, int depth, Shape& shape);
    void make_plans(Random& random, const convoke_type* result, std::vector<const convoke_type*> params);
    void fill(Row& row, Random& random, void** args) const;
    void answer(void* result, void* const* args) const;
    void check(const Row& row, void* const* args) const;
    void call(const convoke_callback* callback, Random& random) const;
    static void handle(void* result, void* const* args, void* self);

    const Api& api_;
    convoke_status status_ = CONVOKE_OK;
    std::size_t objects_ = 0;
    Shape result_;
    std::vector<Shape> params_;
    /// The adapter is called by `outer_`, which has another convention, and may lack a bound first parameter.
    convoke_plan *plan_ = nullptr, *outer_ = nullptr;
    bool is_bound_ = false;
    Value bound_{};
    convoke_callback *callback_ = nullptr, *adapter_ = nullptr, *guard_ = nullptr;
};

}  // namespace convoke::stress

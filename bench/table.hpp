#pragma once

#include <random>

#include "subject.hpp"
#include "timing.hpp"

namespace convoke::bench {

/// A way to call, or to be called. The loops keep what they make until the process ends.
struct Engine {
    std::string name;
    std::function<Loop(Subject&)> loop_for;
};

struct Ratio {
    std::string over, under;
};

struct Table {
    std::string title;
    std::vector<Engine> engines;
    std::vector<Ratio> ratios;
};

/// Times each engine on each shape, and prints it all.
void report(const Table& table);

alignas(64) inline std::byte result[64];

/// Each engine's loop gets the same registers and the same alignment.
template <typename Call>
[[gnu::noinline]] void repeat(long count, Call call, void (*function)(), void** args) {
    while (count-- > 0) call(function, args);
}

/// `make_call(subject)` gives something that takes `(function, args)`.
template <typename MakeCall>
Engine calling(std::string name, const MakeCall& make_call) {
    return {std::move(name), [=](Subject& subject) -> Loop {
                return [&subject, call = make_call(subject)](long count) {
                    repeat(count, call, subject.function, subject.args.data());
                };
            }};
}

/// `make_pointer(subject)` gives a function of the shape's type.
template <typename MakePointer>
Engine called(std::string name, const MakePointer& make_pointer) {
    return {std::move(name), [=](Subject& subject) -> Loop {
                return [&subject, pointer = make_pointer(subject)](long count) {
                    subject.call_repeatedly(pointer, count);
                };
            }};
}

/// Calls all shapes, in too long an order for a branch predictor to learn.
template <typename MakeCall>
Loop shuffled(const MakeCall& make_call) {
    using Call = decltype(make_call(subjects()[0]));
    std::vector<std::tuple<Call, void (*)(), void**>> calls;
    for (Subject& subject : subjects()) calls.emplace_back(make_call(subject), subject.function, subject.args.data());
    std::mt19937 random(1);
    std::vector<std::uint8_t> order(1 << 20);
    for (std::uint8_t& index : order) index = static_cast<std::uint8_t>(random() % calls.size());
    return [calls, order, next = std::size_t{0}](long count) mutable {
        while (count-- > 0) {
            const auto& [call, function, args] = calls[order[next++ % (1 << 20)]];
            call(function, args);
        }
    };
}

/// All that one run times.
struct Contest {
    Table calls, callbacks, guards;
    Table prepared_calls{"prepare and call", {}, {}};
    std::map<std::string, Loop> shuffled_calls{};
};

/// Adds the libffi that `NAME=PATH` names. The drop-in comes first, and has the name `drop-in`.
void add_libffi(Contest& contest, std::string_view argument);

}  // namespace convoke::bench

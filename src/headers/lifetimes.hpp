#pragma once

#include <convoke/convoke.h>

#include <deque>
#include <map>

#include "headers/shared_library.hpp"
#include "headers/types.hpp"

namespace convoke::headers {

/// Finds how the classes of a header are copied and destroyed. What it returns is valid while it lives.
class Lifetimes {
public:
    explicit Lifetimes(const SharedLibrary& library) : library_(library) {}

    /// For a class whose special members no library has. `spelling` is as in the errors of `of_argument`.
    void define(const std::string& spelling, const convoke_lifetime& lifetime) { defined_[spelling] = lifetime; }

    /// Throws InputError when the class cannot be copied or destroyed.
    convoke_lifetime of_argument(const Type& type);
    /// Only `destroy` is set, and only when there is a destructor that can be run.
    convoke_lifetime of_result(const Type& type);

private:
    /// An object, or one of its bases and members. Where it has no function of its own, its parts have the turn.
    struct Part {
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
        convoke_lifetime given{};
        void (*exported_copy)(void* to, void* from) = nullptr;
        void (*exported_destroy)(void* object) = nullptr;
        std::vector<Part> parts{};

        /// `to` has the bytes of `from` already.
        void copy(std::byte* to, std::byte* from) const;
        void destroy(std::byte* object) const;
    };
    struct Needs {
        bool copy, destroy;
    };

    [[nodiscard]] Part resolve(const Type& type, std::uint32_t offset, Needs needs) const;
    convoke_lifetime keep(Part whole);

    const SharedLibrary& library_;
    std::map<std::string, convoke_lifetime> defined_;
    std::deque<Part> kept_;
};

}  // namespace convoke::headers

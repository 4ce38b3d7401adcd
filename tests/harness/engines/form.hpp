#pragma once

#include <random>

#include "harness/batch.hpp"

namespace convoke::harness {

/// A subject's signature in one convention, by one compiler's rules.
struct Form {
    /// `gcc stdcall`.
    std::string name{};
    /// As the engine is to describe it.
    Signature signature{};
    Target target{};
    /// As the probe makes such a call, and as it receives one. They differ where a custom convention
    /// is silent on a register: the probe then demands it back, and spoils it.
    Plan sending{};
    Plan receiving{};
    /// A bit for each of the subject's parameters that it lacks.
    std::uint32_t bound = 0;
    /// False for a custom convention that the runtime can only call.
    bool has_callbacks = true;
    std::shared_ptr<const void> storage{};
};

/// A convention, and whose rules it follows.
struct Dialect {
    Target target;
    Convention convention;

    [[nodiscard]] std::string name() const;
};

/// Whether the runtime on this target takes one of its processor's conventions.
bool executes(const Target& host, Convention convention);
/// All that it takes.
std::vector<Dialect> dialects_on(const Target& host);

Form own_form(const Subject& subject);
/// Nothing if the dialect has no such signature. It lacks the parameters in `bound`.
std::optional<Form> form_in(const Dialect& dialect, const Subject& subject, std::uint32_t bound = 0);
/// With random places, and perhaps a random list of spoiled registers.
std::optional<Form> custom_form(const Target& host, const Subject& subject, std::minstd_rand& random);

}  // namespace convoke::harness

#pragma once

#include "harness/places.hpp"
#include "harness/trial.hpp"

/// The two ends of a trial that the probe can take. Each `check` reads what its steps report.
namespace convoke::harness {

/// Hands out a report's parts in the order that its script asked for them.
struct Reader {
    ByteSpan unread;

    ByteSpan take(std::size_t size) {
        const ByteSpan part = unread.first(size);
        unread = unread.subspan(size);
        return part;
    }
};

/// The subject's parameters that `Trial::sending` has, in its order.
std::vector<std::size_t> sent_params(const Trial& trial);

/// Sets up the registers and the stack for the call, and reports them once it is over.
void prepare_sending(const Trial& trial, Script& script);
void report_sending(const Trial& trial, Script& script);
/// `base` is the address of the shared block.
std::string check_sending(const Trial& trial, Reader& reader, std::uint64_t base);

/// Reports the call that has reached the probe, and answers it.
void receive(const Trial& trial, Script& script);
std::string check_receiving(const Trial& trial, Reader& reader);

/// What is wrong with the state that a function with this Plan returns in, but for its result.
std::string check_return(const Row& row, const Plan& plan, const Places& before, const Places& after);

}  // namespace convoke::harness

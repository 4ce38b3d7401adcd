#pragma once

#include <functional>
#include <string>

namespace convoke::headers {

/// Returns `work()`, which runs in a forked process, with limits on its time and memory. Whatever it does, this process
/// goes on as it was. Throws InputError with the text of its exception, or with how it ended.
std::string run_in_child(const std::function<std::string()>& work);

}  // namespace convoke::headers

#include "report/answer.hpp"

#include "report/text.hpp"

namespace convoke {

void Answer::say(std::string_view message) { messages += "convoke: " + printable(message) + "\n"; }

void Answer::fail(std::string_view message) {
    say(message);
    status = ExitStatus::bad_input;
}

void Answer::fail_briefly(std::span<const std::string> failures) {
    if (!failures.empty()) fail(failures.front());
    if (failures.size() > 1) say("the result lists " + std::to_string(failures.size() - 1) + " more.");
}

}  // namespace convoke

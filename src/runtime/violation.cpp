#include "runtime/violation.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "lower/misfit.hpp"
#include "lower/register_names.hpp"
#include "runtime/host.hpp"

namespace convoke {
namespace {

/// Firmware has no room for snprintf. What does not fit is cut off.
class Sentence {
public:
    explicit Sentence(std::span<char> room) : room_(room) {}

    Sentence& operator<<(std::string_view text) {
        const std::size_t size = std::min(text.size(), room_.size() - 1);
        *std::copy_n(text.begin(), size, room_.begin()) = '\0';
        room_ = room_.subspan(size);
        return *this;
    }

    Sentence& operator<<(std::uint32_t number) {
        std::array<char, 10> digits{};
        return *this << std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    }

    Sentence& next_fault() { return *this << (faults_++ == 0 ? ", but it " : "; it also "); }

private:
    std::span<char> room_;
    int faults_ = 0;
};

void list_registers(Sentence& sentence, const convoke_violation& violation) {
    constexpr Architecture architecture = host_target.architecture;
    constexpr std::uint8_t vector_width = architecture == Architecture::arm32 ? 8 : 16;
    std::string_view separator = "did not preserve ";
    for (std::uint8_t index = 0; index < 64; ++index) {
        const bool is_vector = index >= 32;
        const auto number = static_cast<std::uint8_t>(index % 32);
        if (((is_vector ? violation.vector_registers : violation.integer_registers) >> number & 1) == 0) continue;
        const Register reg =
            is_vector ? Register{Bank::vector, number, vector_width} : Register{Bank::integer, number, sizeof(void*)};
        sentence << separator << name_of(reg, architecture).view();
        separator = ", ";
    }
}

}  // namespace

void write_message(const Promise& promise, convoke_violation& violation) {
    Sentence sentence(violation.message);
    sentence << "called as " << name_of(promise.convention);
    if (violation.stack_drift != 0) {
        const std::ptrdiff_t popped = static_cast<std::ptrdiff_t>(promise.pops) + violation.stack_drift;
        const auto bytes = static_cast<std::uint32_t>(std::abs(popped));
        sentence << " with " << promise.stack_bytes << " bytes of arguments";
        if (popped < 0) {
            sentence.next_fault() << "left " << bytes << " bytes of its own on the stack";
        } else {
            sentence.next_fault() << "popped " << bytes << ": "
                                  << explain_pops(host_target, promise.stack_bytes, promise.pops, bytes);
        }
    }
    if ((violation.integer_registers | violation.vector_registers) != 0)
        list_registers(sentence.next_fault(), violation);
    if (violation.direction_flag != 0) sentence.next_fault() << "left the direction flag set";
    if (violation.x87_drift != 0) {
        const bool is_surplus = violation.x87_drift > 0;
        sentence.next_fault() << "left " << static_cast<std::uint32_t>(std::abs(violation.x87_drift))
                              << (is_surplus ? " too many" : " too few") << " on the x87 stack: its result is "
                              << (is_surplus ? "a float" : "no float");
    }
}

}  // namespace convoke

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "import/source.hpp"

namespace convoke {

/// The last of the source's flags that matches one of the patterns. Empty when none does.
std::string last_flag(const Source& source, std::string_view patterns);

/// The target that the source's flags make of `target`, as `-m32` or `-mfloat-abi=hard` do. Flags that ask for none
/// that exists leave it as it is, and `flags_for` refuses them.
Target target_under_flags(const Source& source, const Target& target);

/// The source's flags as Clang takes them for the target. Throws InputError for one that does not fit it.
std::vector<std::string> flags_for(const Source& source, const Target& target);

/// What is left of the floating and vector registers when options such as `no-sse` or `arch=i686` take some away.
class RegisterLimit {
public:
    RegisterLimit(const Source& source, const Target& target);

    /// An option as GCC's `target` attribute spells it: a flag without its `-m`.
    void apply(const std::string& option);
    /// The option that moves one of the function's values from its usual place. Empty when there is none.
    [[nodiscard]] std::string obstacle(const Signature& signature) const;
    /// Whether the options say that the processor has SSE2.
    [[nodiscard]] bool states_sse2() const { return states_sse2_; }

private:
    void narrow(std::uint32_t widest, const std::string& option);

    Target target_;
    /// Bytes of the widest vector. Zero rules out floats too.
    std::uint32_t widest_ = UINT32_MAX;
    std::string cause_;
    bool states_sse2_ = false;
};

}  // namespace convoke

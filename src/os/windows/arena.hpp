#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace convoke::os {

/// Room for generated code, which `publish_code` fills from its start. Windows cannot replace a page that
/// threads are running, so it is a section: mapped read-only and executable for good, and writable only
/// at another address, while code is added.
///
///     | stub | stub | …                | unwind entry |
class Arena {
public:
    /// Stubs start at least `spacing` bytes apart.
    constexpr Arena(std::uint32_t size, std::uint32_t spacing, std::span<const std::byte> unwind_entry)
        : size_(size), most_stubs_(size / spacing), unwind_entry_(unwind_entry) {}

    /// Maps it on first use, under the Lock. Empty if the system refuses.
    std::span<std::byte> open();

    /// Adds a stub to the open arena that holds `place`.
    [[nodiscard]] static bool publish(std::byte* place, std::span<const std::byte> code);

private:
    [[nodiscard]] bool write(std::uint32_t position, std::span<const std::byte> bytes) const;
    [[nodiscard]] bool tell_unwinder();
    void tell_unwinder_of_stub(std::uint32_t start, std::uint32_t end);

    std::uint32_t size_;
    std::uint32_t most_stubs_;
    std::span<const std::byte> unwind_entry_;
    void* section_ = nullptr;
    std::byte* start_ = nullptr;
    Arena* opened_before_ = nullptr;
#ifdef _WIN64
    /// A RUNTIME_FUNCTION for each stub, and the system's handle for them.
    void* functions_ = nullptr;
    std::uint32_t function_count_ = 0;
    void* table_ = nullptr;
#endif
};

}  // namespace convoke::os

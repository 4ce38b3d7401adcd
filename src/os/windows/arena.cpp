#include "os/windows/arena.hpp"

#include <windows.h>

#include <cstring>

#include "os/windows/errors.hpp"

namespace convoke::os {
namespace {

/// A view starts at a multiple of this.
constexpr std::uint32_t allocation_granularity = 0x10000;

Arena* last_opened;

}  // namespace

std::span<std::byte> Arena::open() {
    if (start_ != nullptr) return {start_, size_};
    const KeptErrors kept;
    const DWORD whole = size_ + static_cast<DWORD>(unwind_entry_.size());
    // This protection only bounds what views may ask for.
    section_ = CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_EXECUTE_READWRITE, 0, whole, nullptr);
    if (section_ == nullptr) return {};
    start_ = static_cast<std::byte*>(MapViewOfFile(section_, FILE_MAP_READ | FILE_MAP_EXECUTE, 0, 0, whole));
    if (start_ == nullptr || !write(size_, unwind_entry_) || !tell_unwinder()) {
        if (start_ != nullptr) UnmapViewOfFile(start_);
        CloseHandle(section_);
        start_ = nullptr;
        return {};
    }
    opened_before_ = last_opened;
    last_opened = this;
    return {start_, size_};
}

bool Arena::publish(std::byte* place, std::span<const std::byte> code) {
    Arena* arena = last_opened;
    while (place < arena->start_ || place >= arena->start_ + arena->size_) arena = arena->opened_before_;
    const auto position = static_cast<std::uint32_t>(place - arena->start_);
    if (!arena->write(position, code)) return false;
    arena->tell_unwinder_of_stub(position, position + static_cast<std::uint32_t>(code.size()));
    return true;
}

bool Arena::write(std::uint32_t position, std::span<const std::byte> bytes) const {
    const std::uint32_t before = position % allocation_granularity;
    void* view = MapViewOfFile(section_, FILE_MAP_WRITE, 0, position - before, before + bytes.size());
    if (view == nullptr) return false;
    std::memcpy(static_cast<std::byte*>(view) + before, bytes.data(), bytes.size());
    UnmapViewOfFile(view);
    return true;
}

#ifdef _WIN64

namespace {

/// Looked up, so that programs which link the static library need not name ntdll.
template <typename Function>
Function* from_ntdll(const char* name) {
    const FARPROC address = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), name);
    return reinterpret_cast<Function*>(reinterpret_cast<void*>(address));
}

using AddTable = DWORD(void** table, void* functions, DWORD count, DWORD most, void* start, void* end);
using GrowTable = void(void* table, DWORD count);

GrowTable* grow_table;

}  // namespace

/// Unlike RtlAddFunctionTable's, a growable table is also known to the kernel's stack walks, such as ETW's.
bool Arena::tell_unwinder() {
    auto* const add_table = from_ntdll<AddTable>("RtlAddGrowableFunctionTable");
    grow_table = from_ntdll<GrowTable>("RtlGrowFunctionTable");
    if (functions_ == nullptr)
        functions_ = VirtualAlloc(nullptr, most_stubs_ * sizeof(RUNTIME_FUNCTION), MEM_COMMIT, PAGE_READWRITE);
    return add_table != nullptr && functions_ != nullptr &&
           add_table(&table_, functions_, 0, most_stubs_, start_, start_ + size_) == 0;
}

void Arena::tell_unwinder_of_stub(std::uint32_t start, std::uint32_t end) {
    static_cast<RUNTIME_FUNCTION*>(functions_)[function_count_] = {start, end, size_};
    grow_table(table_, ++function_count_);
}

#else

extern "C" void __register_frame(void* frames);

/// SEH needs nothing here: its handlers are on the stack. GCC's exceptions need the entry, which covers every stub.
bool Arena::tell_unwinder() {
    __register_frame(start_ + size_);
    return true;
}

void Arena::tell_unwinder_of_stub(std::uint32_t /*start*/, std::uint32_t /*end*/) {}

#endif

}  // namespace convoke::os

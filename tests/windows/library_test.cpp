// The DLL: what it exports and needs, its memory, and its dealings with Microsoft's ABI.

#include <set>

#include "runtime/adder.hpp"
#include "windows/subject.hpp"

namespace convoke::testing {
namespace {

template <typename T>
const T* in_dll(DWORD offset) {
    return reinterpret_cast<const T*>(reinterpret_cast<const char*>(GetModuleHandleA("convoke.dll")) + offset);
}

template <typename T>
const T* directory(int index) {
    const auto* headers = in_dll<IMAGE_NT_HEADERS>(static_cast<DWORD>(in_dll<IMAGE_DOS_HEADER>(0)->e_lfanew));
    return in_dll<T>(headers->OptionalHeader.DataDirectory[index].VirtualAddress);
}

TEST(Dll, NeedsOnlySystemDlls) {
    std::set<std::string> needed;
    for (const auto* dll = directory<IMAGE_IMPORT_DESCRIPTOR>(IMAGE_DIRECTORY_ENTRY_IMPORT); dll->Name != 0; ++dll)
        needed.insert(in_dll<char>(dll->Name));
    EXPECT_EQ(needed, (std::set<std::string>{"KERNEL32.dll", "msvcrt.dll"}));
}

TEST(Dll, ExportsTheApiAlone) {
    const auto* exports = directory<IMAGE_EXPORT_DIRECTORY>(IMAGE_DIRECTORY_ENTRY_EXPORT);
    std::set<std::string> names;
    for (DWORD i = 0; i < exports->NumberOfNames; ++i)
        names.insert(in_dll<char>(in_dll<DWORD>(exports->AddressOfNames)[i]));
    for (const std::string& name : names) EXPECT_TRUE(name.starts_with("convoke_")) << name;
    for (const char* name : {"convoke_status_text", "convoke_callback_address", "convoke_guard_new"})
        EXPECT_TRUE(names.contains(name)) << name;
    for (const char* name : {"convoke_call_gate", "convoke_finally"}) EXPECT_FALSE(names.contains(name)) << name;
}

std::size_t bytes_with(DWORD protections, DWORD type) {
    std::size_t total = 0;
    MEMORY_BASIC_INFORMATION region{};
    for (const char* at = nullptr; VirtualQuery(at, &region, sizeof region) != 0; at += region.RegionSize) {
        if (region.State == MEM_COMMIT && (region.Protect & protections) != 0 && region.Type == type)
            total += region.RegionSize;
    }
    return total;
}

TEST(Memory, StubsPackDenselyAndNothingStaysWritable) {
    const auto writable = [] {
        return std::array{bytes_with(PAGE_EXECUTE_READWRITE, MEM_PRIVATE),
                          bytes_with(PAGE_READWRITE | PAGE_EXECUTE_READWRITE, MEM_MAPPED)};
    };
    const auto before = writable();
    // With a page for each stub, the arenas would hold a third of these.
    for (int number = 1; number < 3000; ++number) ASSERT_EQ(Adder(number).plan.compile(), CONVOKE_OK);
    EXPECT_TRUE(Adder(2999).works());
    expect_many_callbacks_to_work(10'000);
    EXPECT_EQ(writable(), before);
}

TEST(Microsoft, ItsFunctionsAreCalledByItsRules) {
    using Ratio = std::array<float, 1>;
    using Pair = std::array<double, 2>;
    const DataType ratio = DataType::struct_of({CONVOKE_F32});
    const DataType pair = DataType::struct_of({CONVOKE_F64, CONVOKE_F64});
    const CallPlan halve = CallPlan::make(ratio, {ratio}, {.compiler = CONVOKE_MSVC}).value();
    const CallPlan scale = CallPlan::make(pair, {CONVOKE_I32, pair}, {CONVOKE_VECTORCALL, CONVOKE_MSVC}).value();
    auto* const halve_address = from_subject<void()>("halve");
    auto* const scale_address = from_subject<Untyped::Pointer()>("address_of_scale")();
    for (int i = 0; i < enough_to_compile; ++i) {
        ASSERT_EQ(halve.call<Ratio>(halve_address, Ratio{5}), Ratio{2.5F});
        ASSERT_EQ(scale.call<Pair>(scale_address, i, Pair{1, 0.5}), (Pair{i * 1.0, i * 0.5}));
    }
}

TEST(Microsoft, ItsProgramsUseTheHeaderAndTheDll) {
    for (const int is_compiled : {0, 1}) EXPECT_EQ(from_subject<float(int)>("use_convoke")(is_compiled), 5.25F);
}

}  // namespace
}  // namespace convoke::testing

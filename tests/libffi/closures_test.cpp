#include <sys/mman.h>

#include "cif.hpp"

namespace convoke {
namespace {

void add_user(ffi_cif* /*cif*/, void* result, void** args, void* user) {
    *static_cast<ffi_sarg*>(result) = *static_cast<int*>(args[0]) + *static_cast<int*>(user);
}

TEST(Closures, ReadTheirFieldsAtEachCallAndMayBePreparedAgain) {
    void* code = nullptr;
    auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure) + 100, &code));
    std::memset(closure, 0xff, sizeof(ffi_closure) + 100);
    int one = 1;
    int two = 2;
    Cif cif(&ffi_type_sint, {&ffi_type_sint});
    ASSERT_EQ(ffi_prep_closure_loc(closure, &cif, add_user, &one, code), FFI_OK);
    EXPECT_ALWAYS_EQ(reinterpret_cast<int (*)(int)>(code)(10), 11);
    closure->user_data = &two;
    EXPECT_EQ(reinterpret_cast<int (*)(int)>(code)(10), 12);

    Cif other(&ffi_type_sint, {&ffi_type_double, &ffi_type_sint});
    const auto second = [](ffi_cif* called, void* result, void** args, void* user) {
        add_user(called, result, args + 1, user);
    };
    ASSERT_EQ(ffi_prep_closure(closure, &other, second, &one), FFI_OK);
    EXPECT_ALWAYS_EQ(reinterpret_cast<int (*)(double, int)>(code)(0, 20), 21);
    ffi_closure_free(closure);
}

TEST(Closures, MayBePreparedBeforeTheirCif) {
    void* code = nullptr;
    auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
    ffi_cif cif{};
    cif.abi = FFI_DEFAULT_ABI;
    int one = 1;
    ASSERT_EQ(ffi_prep_closure_loc(closure, &cif, add_user, &one, code), FFI_OK);
    ffi_type* params[] = {&ffi_type_sint};
    ASSERT_EQ(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 1, &ffi_type_sint, params), FFI_OK);
    EXPECT_EQ(reinterpret_cast<int (*)(int)>(code)(10), 11);
    ffi_closure_free(closure);
}

TEST(Closures, FollowACifThatIsPreparedAgainOrReplaced) {
    const auto sum = [](ffi_cif* cif, void* result, void** args, void*) {
        double total = 0;
        for (unsigned i = 0; i < cif->nargs; ++i)
            total += cif->arg_types[i] == &ffi_type_sint ? *static_cast<int*>(args[i]) : *static_cast<double*>(args[i]);
        cif->rtype == &ffi_type_sint ? void(*static_cast<ffi_sarg*>(result) = static_cast<int>(total))
                                     : void(*static_cast<double*>(result) = total);
    };
    ffi_type* params[] = {&ffi_type_sint, &ffi_type_double, &ffi_type_sint};
    ffi_cif cif;
    ASSERT_EQ(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 1, &ffi_type_sint, params), FFI_OK);
    const ffi_cif first = cif;
    void* code = nullptr;
    auto* allocated = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
    ASSERT_EQ(ffi_prep_closure_loc(allocated, &cif, sum, nullptr, code), FFI_OK);
    void* page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT_EQ(ffi_prep_closure_loc(static_cast<ffi_closure*>(page), &cif, sum, nullptr, page), FFI_OK);
    ASSERT_EQ(mprotect(page, 4096, PROT_READ | PROT_EXEC), 0);
    for (void* function : {code, page}) {
        EXPECT_ALWAYS_EQ(reinterpret_cast<int (*)(int)>(function)(1), 1);
        ASSERT_EQ(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 3, &ffi_type_double, params), FFI_OK);
        EXPECT_ALWAYS_EQ(reinterpret_cast<double (*)(int, double, int)>(function)(1, 2.5, 3), 6.5);
        cif = first;
        EXPECT_EQ(reinterpret_cast<int (*)(int)>(function)(4), 4);
    }
    munmap(page, 4096);
    ffi_closure_free(allocated);
}

TEST(Closures, RunFromTheProgramsOwnReadOnlyPage) {
    void* page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ffi_closure* closure = static_cast<ffi_closure*>(page) + 3;
    int five = 5;
    Cif cif(&ffi_type_sint, {&ffi_type_sint, &ffi_type_uchar});
    ASSERT_EQ(ffi_prep_closure_loc(closure, &cif, add_user, &five, closure), FFI_OK);
    ASSERT_EQ(mprotect(page, 4096, PROT_READ | PROT_EXEC), 0);
    EXPECT_ALWAYS_EQ(reinterpret_cast<int (*)(int, char)>(closure)(1, 0), 6);
    munmap(page, 4096);
}

TEST(Closures, RunFromASecondViewOfTheProgramsPage) {
    const int file = memfd_create("closures", 0);
    ASSERT_EQ(ftruncate(file, 4096), 0);
    auto* written = static_cast<ffi_closure*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    auto* executed = static_cast<ffi_closure*>(mmap(nullptr, 4096, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0));
    int five = 5;
    Cif cif(&ffi_type_sint, {&ffi_type_sint});
    for (int i = 0; i < 4; ++i)
        ASSERT_EQ(ffi_prep_closure_loc(written + i, &cif, add_user, &five, executed + i), FFI_OK);
    EXPECT_ALWAYS_EQ(reinterpret_cast<int (*)(int)>(executed + use % 4)(1), 6);
    munmap(written, 4096);
    munmap(executed, 4096);
    close(file);
}

TEST(Closures, GoClosuresTravelInTheStaticChain) {
    struct GoFunction : ffi_go_closure {
        int amount = 30;
    } closure;
    for (int abi = FFI_FIRST_ABI + 1; abi < FFI_LAST_ABI; ++abi) {
#ifdef X86
        if (abi == FFI_SYSV + 1 || abi == FFI_REGISTER) continue;
#endif
        Cif cif(&ffi_type_sint, {&ffi_type_sint}, static_cast<ffi_abi>(abi));
        const auto handler = [](ffi_cif* called, void* result, void** args, void* self) {
            add_user(called, result, args, &static_cast<GoFunction*>(self)->amount);
        };
        ASSERT_EQ(ffi_prep_go_closure(&closure, &cif, handler), FFI_OK);
        int value = 4;
        ffi_sarg result = 0;
        ffi_call_go(&cif, FFI_FN(closure.tramp), &result, std::array<void*, 1>{&value}.data(), &closure);
        EXPECT_EQ(result, 34);
    }
}

}  // namespace
}  // namespace convoke

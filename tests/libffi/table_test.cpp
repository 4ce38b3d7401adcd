// The table of signatures, when it is full and when threads share it.

#include <malloc.h>
#include <pthread.h>

#include <csetjmp>

#include "cif.hpp"

namespace convoke {
namespace {

std::size_t heap_in_use() { return mallinfo2().uordblks; }

/// Each number has a signature of its own, whose last argument lands in one of many places.
void expect_signature_to_work(int number, ffi_closure* closure, void* code) {
    ffi_type* const digits[] = {&ffi_type_sint8,  &ffi_type_uint8,          &ffi_type_sint16, &ffi_type_uint16,
                                &ffi_type_sint32, &ffi_type_complex_double, &ffi_type_sint64, &ffi_type_float,
                                &ffi_type_double, &ffi_type_longdouble};
    ffi_type* params[8];
    unsigned count = 0;
    for (int rest = number; rest != 0; rest /= 10) params[count++] = digits[rest % 10];
    params[count++] = &ffi_type_slong;
    ffi_cif cif;
    ASSERT_EQ(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, count, &ffi_type_slong, params), FFI_OK);
    if (number % 50 != 0) return;
    const auto last = [](ffi_cif* called, void* result, void** args, void*) {
        std::memcpy(result, args[called->nargs - 1], sizeof(long));
    };
    ASSERT_EQ(ffi_prep_closure_loc(closure, &cif, last, nullptr, code), FFI_OK);
    alignas(16) long value[4] = {number};
    void* args[] = {value, value, value, value, value, value, value, value};
    long result = 0;
    ffi_call(&cif, FFI_FN(code), &result, args);
    ASSERT_EQ(result, number);
}

TEST(Libffi, MoreSignaturesThanRowsStayRightAndWithinTheCap) {
    testing::in_child([] {
        void* code = nullptr;
        auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
        const std::size_t before = heap_in_use();
        for (int number = 0; number < 120'000; ++number)
            ASSERT_NO_FATAL_FAILURE(expect_signature_to_work(number, closure, code));
        EXPECT_LT(heap_in_use() - before, 26U << 20);

        // The table is full now, and the compiler is the judge of what found no row.
        Cif unlisted(&ffi_type_double, {&ffi_type_pointer, &ffi_type_double, &ffi_type_pointer});
        // Only those without a row share their flags.
        ASSERT_EQ(unlisted.flags, Cif(&ffi_type_float, {&ffi_type_pointer, &ffi_type_uint64}).flags);
        Cif print(&ffi_type_sint, {&ffi_type_pointer, &ffi_type_pointer, &ffi_type_double});
        ASSERT_EQ(ffi_prep_cif_var(&print, FFI_DEFAULT_ABI, 2, 3, print.rtype, print.arg_types), FFI_OK);
        char text[16];
        print.call<ffi_arg>(sprintf, &text, "%g", 2.5);
        EXPECT_STREQ(text, "2.5");
        EXPECT_EQ(unlisted.call<double>(+[](void*, double d, void*) { return d + 1; }, nullptr, 1.5, nullptr), 2.5);
        static std::jmp_buf way_out;
        const std::size_t settled = heap_in_use();
        for (static int round = 0; round < 1000; ++round) {
            if (setjmp(way_out) == 0) unlisted.call<double>(+[] { std::longjmp(way_out, 1); }, nullptr, 0.0, nullptr);
        }
        EXPECT_LT(heap_in_use(), settled + 10'000);
    });
}

TEST(Libffi, ThreadsPrepareTheSameSignaturesAtOnce) {
    testing::on_threads(4, [](int) {
        void* code = nullptr;
        auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
        for (int number = 0; number < 50'000; number += 50) expect_signature_to_work(number, closure, code);
        ffi_closure_free(closure);
    });
}

TEST(Libffi, AThreadCallsWhileAnotherCompilesTheSignature) {
    constexpr int thread_count = 2;
    // On RISC-V, std::barrier would need libatomic.
    pthread_barrier_t together;
    ASSERT_EQ(pthread_barrier_init(&together, nullptr, thread_count), 0);
    testing::on_threads(thread_count, [&](int) {
        long long zero = 0;
        std::vector<void*> args(11, &zero);
        for (unsigned number = 0; number < 1024; ++number) {
            std::vector<ffi_type*> params{&ffi_type_sint};
            for (unsigned bit = 1; bit < 1024; bit *= 2)
                params.push_back((number & bit) != 0 ? &ffi_type_uint8 : &ffi_type_sint16);
            Cif cif(&ffi_type_sint, params);
            pthread_barrier_wait(&together);
            for (int use = 0; use < enough_to_compile; ++use) {
                ffi_arg result = 0;
                ffi_call(&cif, FFI_FN(+[](int first) { return first + 7; }), &result, args.data());
                EXPECT_EQ(result, 7U);
            }
        }
    });
}

}  // namespace
}  // namespace convoke

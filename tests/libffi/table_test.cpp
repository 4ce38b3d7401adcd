// The table of signatures, when it is full and when threads share it.

#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <csetjmp>
#include <deque>
#include <random>
#include <set>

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
        EXPECT_LT(heap_in_use() - before, 29U << 20);

        // The table is full now, and the compiler is the judge of what found no row.
        Cif unlisted(&ffi_type_double, {&ffi_type_pointer, &ffi_type_double, &ffi_type_pointer});
        // Only those without a row share their flags.
        ASSERT_EQ(
            unlisted.flags,
            Cif(&ffi_type_double, {&ffi_type_pointer, &ffi_type_double, &ffi_type_pointer, &ffi_type_pointer}).flags);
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

#if defined(X86_64) || defined(AARCH64)
constexpr ffi_abi other_abi = FFI_WIN64;
#elif defined(X86)
constexpr ffi_abi other_abi = FFI_FASTCALL;
#else
constexpr ffi_abi other_abi = FFI_SYSV;
#endif

/// Calls `visit(offset, size)` for the bytes of the type that are not padding.
void for_each_scalar(ffi_type& type, std::size_t start, const auto& visit) {
    if (type.type == FFI_TYPE_VOID) return;
    if (type.type == FFI_TYPE_COMPLEX) {
        for (const std::size_t half : {std::size_t{0}, type.size / 2})
            for_each_scalar(**type.elements, start + half, visit);
    } else if (type.type == FFI_TYPE_STRUCT) {
        std::array<std::size_t, 8> offsets{};
        ffi_type copy = type;
        ffi_get_struct_offsets(FFI_DEFAULT_ABI, &copy, offsets.data());
        for (std::size_t i = 0; type.elements[i] != nullptr; ++i)
            for_each_scalar(*type.elements[i], start + offsets[i], visit);
    } else {
        visit(start, std::min<std::size_t>(type.size, 10));
    }
}

/// Two cifs of one function type, which differ only in how they name their last `int`. Those with rows are the judge,
/// because the harness holds them against the compilers.
struct Twins {
    ffi_cif listed, unlisted;
    std::vector<ffi_type*> listed_params, unlisted_params;
};

void expect_to_agree(ffi_cif& caller, ffi_cif& callee, ffi_closure* closure, void* code) {
    // Each argument starts at another place in this, and the result at its start. None is a NaN.
    alignas(16) static constexpr auto pattern = [] {
        std::array<char, 2048> bytes{};
        for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(1 + i % 61);
        return bytes;
    }();
    static constexpr auto expect_value = [](ffi_type& type, const void* found, std::size_t index) {
        for_each_scalar(type, 0, [&](std::size_t offset, std::size_t size) {
            EXPECT_EQ(std::memcmp(static_cast<const char*>(found) + offset, &pattern[16 * index + offset], size), 0)
                << index;
        });
    };
    const auto check = [](ffi_cif* cif, void* result, void** args, void*) {
        for (std::size_t i = 0; i < cif->nargs; ++i) expect_value(*cif->arg_types[i], args[i], i + 1);
        if (cif->rtype->type != FFI_TYPE_VOID) std::memcpy(result, pattern.data(), cif->rtype->size);
    };
    ASSERT_EQ(ffi_prep_closure_loc(closure, &callee, check, nullptr, code), FFI_OK);
    std::array<void*, 24> args{};
    for (std::size_t i = 0; i < args.size(); ++i) args[i] = const_cast<char*>(&pattern[16 * (i + 1)]);
    alignas(16) char result[1024]{};
    ffi_call(&caller, FFI_FN(code), result, args.data());
    expect_value(*caller.rtype, result, 0);
}

TEST(Libffi, SignaturesWithoutARowAgreeWithThoseThatHaveOne) {
    testing::in_child([] {
        std::mt19937 random(1);
        std::vector<ffi_type*> types{&ffi_type_sint8,      &ffi_type_uint16,        &ffi_type_uint32,
                                     &ffi_type_sint64,     &ffi_type_pointer,       &ffi_type_float,
                                     &ffi_type_double,     &ffi_type_float,         &ffi_type_double,
                                     &ffi_type_longdouble, &ffi_type_complex_float, &ffi_type_complex_double};
        const std::size_t scalar_count = types.size();
        const auto pick = [&](std::size_t among) { return types[random() % among]; };
        std::deque<Compound> structs;
        for (int i = 0; i < 60; ++i) {
            std::vector<ffi_type*> members(1 + random() % 4);
            for (ffi_type*& member : members) member = pick(std::min(types.size(), scalar_count + 2));
            types.push_back(&structs.emplace_back(members));
        }
        static ffi_type plain_int{sizeof(int), alignof(int), FFI_TYPE_INT, nullptr};
        std::vector<Twins> all(2000);
        for (Twins& twins : all) {
            const auto any = [&] { return pick(random() % 4 == 0 ? types.size() : scalar_count); };
            twins.listed_params.resize(1 + random() % 16);
            std::ranges::generate(twins.listed_params, any);
            twins.unlisted_params = twins.listed_params;
            twins.listed_params.back() = &ffi_type_sint32;
            twins.unlisted_params.back() = &plain_int;
            const ffi_abi abi = random() % 4 == 0 ? other_abi : FFI_DEFAULT_ABI;
            ASSERT_EQ(ffi_prep_cif(&twins.listed, abi, static_cast<unsigned>(twins.listed_params.size()),
                                   random() % 8 == 0 ? &ffi_type_void : any(), twins.listed_params.data()),
                      FFI_OK);
        }
        const auto prepare_others = [](int from, int to) {
            for (int number = from; number < to; ++number) expect_signature_to_work(50 * number + 1, nullptr, nullptr);
        };
        prepare_others(1, 60'000);
        std::set<unsigned> rows;
        for (Twins& twins : all) {
            const ffi_cif& model = twins.listed;
            ASSERT_EQ(ffi_prep_cif(&twins.unlisted, model.abi, model.nargs, model.rtype, twins.unlisted_params.data()),
                      FFI_OK);
            rows.insert(twins.unlisted.flags);
        }
        EXPECT_EQ(rows.size(), 2U) << "some go by habit, and the others by their recipes";
        // The ring forgets them, and learns them again while the other thread reads it.
        prepare_others(60'000, 70'000);
        testing::on_threads(2, [&](int thread) {
            void* code = nullptr;
            auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
            for (Twins& twins : all) {
                thread == 0 ? expect_to_agree(twins.listed, twins.unlisted, closure, code)
                            : expect_to_agree(twins.unlisted, twins.listed, closure, code);
                ASSERT_FALSE(::testing::Test::HasFailure()) << "signature " << &twins - all.data();
            }
        });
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

// What programs rely on in libffi's API, beyond the placements that the differential harness proves.

#include <dlfcn.h>

#include <complex>

#include "cif.hpp"

namespace convoke {
namespace {

TEST(Libffi, IsOurs) {
    Dl_info library;
    ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "ffi_call"), &library), 0);
    EXPECT_TRUE(std::string_view(library.dli_fname).ends_with("/convoke/libffi.so.8")) << library.dli_fname;
}

void* report_caller() { return __builtin_return_address(0); }

void report_caller_to(ffi_cif* /*cif*/, void* result, void** /*args*/, void* /*user*/) {
    *static_cast<void**>(result) = __builtin_return_address(0);
}

TEST(Libffi, HotCallsAndClosuresLeaveTheInterpreter) {
    Cif cif(&ffi_type_pointer, {&ffi_type_uint16, &ffi_type_float, &ffi_type_sint8});
    void* code = nullptr;
    auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
    ASSERT_EQ(ffi_prep_closure_loc(closure, &cif, report_caller_to, nullptr, code), FFI_OK);
    const auto callers = [&] {
        return std::pair(cif.call<void*>(report_caller, short{}, 0.F, char{}),
                         reinterpret_cast<void* (*)(short, float, char)>(code)(0, 0, 0));
    };
    const auto interpreted = callers();
    // The harness counts on this many.
    for (int use = 0; use < 299; ++use) callers();
    EXPECT_NE(callers().first, interpreted.first);
    EXPECT_NE(callers().second, interpreted.second);
    ffi_closure_free(closure);
}

TEST(Libffi, WidensNarrowResults) {
    const auto junk_above = +[] { return static_cast<long>(0x12345678'9abcdef0); };
#ifdef RISCV
    // As the convention has it, and libffi.
    constexpr ffi_sarg unsigned_word = -0x65432110;
#else
    constexpr auto unsigned_word = static_cast<ffi_sarg>(0x9abcdef0);
#endif
    const std::pair<ffi_type*, ffi_sarg> cases[] = {{&ffi_type_sint8, -0x10},        {&ffi_type_uint8, 0xf0},
                                                    {&ffi_type_sint16, -0x2110},     {&ffi_type_uint16, 0xdef0},
                                                    {&ffi_type_sint32, -0x65432110}, {&ffi_type_uint32, unsigned_word}};
    for (const auto& [type, expected] : cases) {
        Cif cif(type, {});
        EXPECT_ALWAYS_EQ(cif.call<ffi_sarg>(junk_above), expected);
    }
    Compound three_bytes({&ffi_type_uint8, &ffi_type_uint8, &ffi_type_uint8});
    Cif cif(&three_bytes, {});
    using Bytes = std::array<std::uint8_t, 3>;
    EXPECT_ALWAYS_EQ(cif.call<std::uint64_t>(+[] { return Bytes{0xf0, 0xde, 0xbc}; }), 0x55555555'55bcdef0U);
}

TEST(Libffi, TheResultMayBeNull) {
    static int calls = 0;
    Compound large({&ffi_type_sint64, &ffi_type_sint64, &ffi_type_sint64});
    Cif by_address(&large, {});
    Cif on_x87(&ffi_type_longdouble, {});
    const auto make_large = +[] { return std::array<std::int64_t, 3>{++calls}; };
    const auto make_long_double = +[] { return static_cast<long double>(++calls); };
    for (int i = 0; i < enough_to_compile; ++i) {
        ffi_call(&by_address, FFI_FN(make_large), nullptr, nullptr);
        ffi_call(&on_x87, FFI_FN(make_long_double), nullptr, nullptr);
    }
    // It would be NaN if results had been left on the x87 stack.
    EXPECT_EQ(make_long_double(), 2 * enough_to_compile + 1);
}

#ifdef X86_64
double __attribute__((ms_abi)) second_on_windows(int count, ...) {
    __builtin_ms_va_list list;
    __builtin_ms_va_start(list, count);
    return __builtin_va_arg(list, double);
}

TEST(Libffi, CallsVariadicFunctionsThroughAFixedCif) {
    Cif print(&ffi_type_sint, {&ffi_type_pointer, &ffi_type_pointer, &ffi_type_double});
    char text[16];
    EXPECT_ALWAYS_EQ((print.call<ffi_arg>(sprintf, &text, "%g", 2.5), std::string(text)), "2.5");
    Cif windows(&ffi_type_double, {&ffi_type_sint, &ffi_type_double}, FFI_WIN64);
    EXPECT_ALWAYS_EQ(windows.call<double>(second_on_windows, 1, 2.5), 2.5);
}
#endif

#if FFI_NATIVE_RAW_API
TEST(Libffi, RawCallsTakeStructsInLine) {
    using Pair = std::array<int, 2>;
    Compound pair({&ffi_type_sint, &ffi_type_sint});
    Cif cif(&ffi_type_sint, {&ffi_type_schar, &pair, &ffi_type_sint});
    ffi_raw words[] = {{-1}, {20}, {300}, {4000}};
    ffi_sarg result = 0;
    ffi_raw_call(&cif, FFI_FN(+[](signed char a, Pair b, int c) { return a + b[0] + b[1] + c; }), &result, words);
    EXPECT_EQ(result, 4319);
}
#endif

TEST(Libffi, ReadsStructsAsCtypesDescribesThem) {
    union Number {
        double real;
        int whole;
    };
    Compound number({&ffi_type_double, &ffi_type_sint}, sizeof(Number), alignof(Number));
    EXPECT_ALWAYS_EQ(Cif(&ffi_type_double, {&number}).call<double>(+[](Number n) { return n.real; }, Number{1.5}), 1.5);

    struct [[gnu::packed]] Packed {
        char tag;
        int value;
    };
    Compound packed({&ffi_type_schar, &ffi_type_sint}, sizeof(Packed), 1);
    EXPECT_ALWAYS_EQ(
        Cif(&ffi_type_sint, {&packed}).call<ffi_sarg>(+[](Packed p) { return p.value; }, Packed{1, 77}), 77);

    struct Bits {
        std::int64_t first;
        int a : 3, b : 3, c : 3;
    };
    Compound bits({&ffi_type_sint64, &ffi_type_sint, &ffi_type_sint, &ffi_type_sint}, sizeof(Bits), alignof(Bits));
    EXPECT_ALWAYS_EQ(Cif(&ffi_type_sint, {&bits}).call<ffi_sarg>(+[](Bits b) { return b.c; }, Bits{0, 1, 2, 3}), 3);

    using Array = std::array<double, 5>;
    Compound array_as_pointer({&ffi_type_pointer}, sizeof(Array), alignof(Array));
    EXPECT_ALWAYS_EQ(Cif(&ffi_type_double, {&array_as_pointer})
                         .call<double>(
                             +[](Array a) { return a[4]; }, Array{1, 2, 3, 4, 5}),
                     5);

    struct Plain {
        char tag;
        int value;
    };
    Compound only_size_set({&ffi_type_schar, &ffi_type_sint}, sizeof(Plain));
    EXPECT_ALWAYS_EQ(
        Cif(&ffi_type_sint, {&only_size_set}).call<ffi_sarg>(+[](Plain p) { return p.value; }, Plain{1, 8}), 8);

    Compound empty({});
    Compound with_empty({&empty, &ffi_type_double}, 8, 8);
    EXPECT_ALWAYS_EQ(Cif(&ffi_type_double, {&with_empty}).call<double>(+[](double d) { return d; }, 4.5), 4.5);
    EXPECT_ALWAYS_EQ(Cif(&ffi_type_sint, {&ffi_type_void}).call<ffi_sarg>(+[] { return 3; }), 3);
}

TEST(Libffi, AStructInTheLastIntegerRegisterSparesTheFirstFloat) {
    struct Tag {
        short id;
        double weight;
    };
    Compound tag({&ffi_type_sshort, &ffi_type_double});
    std::vector params(5, &ffi_type_slong);
    params.insert(params.end(), {&ffi_type_float, &tag});
    Cif cif(&ffi_type_double, params);
    const auto sum = +[](long, long, long, long, long, float k, Tag t) { return k + t.weight; };
    EXPECT_ALWAYS_EQ(cif.call<double>(sum, 0L, 0L, 0L, 0L, 0L, 1.5F, Tag{1, 20}), 21.5);
}

TEST(Libffi, PassesVectorsComplexAndWideIntegers) {
#ifdef FFI_TARGET_HAS_VECTOR_TYPE
    using Quad = float __attribute__((vector_size(16)));
    Compound three_lanes(std::vector(3, &ffi_type_float), 0, 0, FFI_TYPE_VECTOR);
    Cif vectors(&three_lanes, {&ffi_type_float, &three_lanes});
    EXPECT_EQ(std::tuple(three_lanes.size, three_lanes.alignment), std::tuple(16, 16));
    EXPECT_ALWAYS_EQ(vectors.call<Quad>(+[](float k, Quad q) { return q * k; }, 2.F, Quad{1, 2, 3})[2], 6);
#endif

    using Complex = __complex__ long double;
    Cif complex(&ffi_type_complex_longdouble, {&ffi_type_complex_float});
    const auto widen = +[](__complex__ float z) -> Complex { return z; };
    EXPECT_ALWAYS_EQ(complex.call<std::complex<long double>>(widen, std::complex<float>(1, 2)),
                     std::complex<long double>(1, 2));

#ifdef FFI_TARGET_HAS_INT128
    Cif wide(&ffi_type_sint64, {&ffi_type_sint128});
    EXPECT_ALWAYS_EQ(wide.call<long>(+[](__int128_t n) { return static_cast<long>(n >> 64); }, __int128_t{9} << 64), 9);
#endif
}

TEST(Libffi, PassesLongVectorsOnArm64AndRefusesThemElsewhere) {
    Compound four(std::vector(4, &ffi_type_double), 0, 0, FFI_TYPE_VECTOR);
    Compound many(std::vector(128, &ffi_type_uint8), 0, 0, FFI_TYPE_VECTOR);
    Compound wrapper({&four});
#ifdef AARCH64
    using Four = double __attribute__((vector_size(32)));
    using Many = std::uint8_t __attribute__((vector_size(128)));
    struct Wrapper {
        Four lanes;
    };
    Cif cif(&four, {&four, &ffi_type_double, &many, &wrapper});
    ASSERT_EQ(cif.status, FFI_OK);
    EXPECT_EQ(std::tuple(four.size, four.alignment), std::tuple(32, 16));
    auto* mix = +[](Four a, double k, Many m, Wrapper w) { return a * k + w.lanes + static_cast<double>(m[127]); };
    const Wrapper wrapped{Four{0, 0, 0, 30}};
    Many bytes{};
    bytes[127] = 100;
    EXPECT_ALWAYS_EQ(cif.call<Four>(mix, Four{1, 2, 3, 4}, 2.0, bytes, wrapped)[3], 138);

    void* code = nullptr;
    auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
    const auto forward = [](ffi_cif* called, void* result, void** args, void* function) {
        ffi_call(called, FFI_FN(function), result, args);
    };
    ASSERT_EQ(ffi_prep_closure_loc(closure, &cif, forward, reinterpret_cast<void*>(mix), code), FFI_OK);
    EXPECT_ALWAYS_EQ(reinterpret_cast<decltype(mix)>(code)(Four{1, 2, 3, 4}, 2, bytes, wrapped)[3], 138);
    ffi_closure_free(closure);
#else
    EXPECT_EQ(Cif(&four, {}).status, FFI_BAD_TYPEDEF);
    EXPECT_EQ(Cif(&ffi_type_void, {&many}).status, FFI_BAD_TYPEDEF);
#endif
}

TEST(Libffi, AStructNeedsNoMembersWhereTheyDoNotDecideItsPlace) {
    struct Pair {
        int first, second;
    };
    ffi_type pair{sizeof(Pair), alignof(Pair), FFI_TYPE_STRUCT, nullptr};
#if defined(X86_64)
#define WITHOUT_CLASSES __attribute__((ms_abi))
    constexpr ffi_abi abi = FFI_WIN64;
#elif defined(ARM)
#define WITHOUT_CLASSES __attribute__((pcs("aapcs")))
    constexpr ffi_abi abi = FFI_SYSV;
#elif defined(X86)
#define WITHOUT_CLASSES
    constexpr ffi_abi abi = FFI_SYSV;
#endif
#ifdef WITHOUT_CLASSES
    struct Callee {
        WITHOUT_CLASSES static Pair swap(Pair given) { return {given.second, given.first}; }
    };
    EXPECT_ALWAYS_EQ(Cif(&pair, {&pair}, abi).call<Pair>(Callee::swap, Pair{1, 2}).first, 2);
#endif
#if defined(X86_64) || !defined(WITHOUT_CLASSES)
    EXPECT_EQ(Cif(&ffi_type_void, {&pair}).status, FFI_BAD_TYPEDEF);
#endif
}

template <typename T>
void expect_last_member_to_arrive(const std::vector<ffi_type*>& members) {
    Compound type(members, sizeof(T), alignof(T));
    T value{};
    value.last = 3;
    EXPECT_ALWAYS_EQ(Cif(&ffi_type_double, {&type}).call<double>(+[](T t) -> double { return t.last; }, value), 3);
}

TEST(Libffi, FindsTheFloatsAroundBitFieldsOrRefusesToGuess) {
    ffi_type* const wide = &ffi_type_sint64;
    ffi_type* const narrow = &ffi_type_sint32;
    struct ThenDouble {
        std::int64_t a : 3, b : 3;
        double last;
    };
    expect_last_member_to_arrive<ThenDouble>({wide, wide, &ffi_type_double});
    struct ThenFloats {
        int a : 3, b : 3, c : 3;
        float first, last;
    };
    expect_last_member_to_arrive<ThenFloats>({narrow, narrow, narrow, &ffi_type_float, &ffi_type_float});
    struct AfterDouble {
        double first;
        std::int64_t a : 3, last : 3;
    };
    expect_last_member_to_arrive<AfterDouble>({&ffi_type_double, wide, wide});
#ifdef X86_64
    // With widths of 32 and 32 the float is in a vector register, and with 64 and 1 it is not.
    Compound open({wide, wide, &ffi_type_float}, 16, 8);
    EXPECT_EQ(Cif(&ffi_type_void, {&open}).status, FFI_BAD_TYPEDEF);
#endif
}

TEST(Libffi, GivesLibffisStatusForBadInput) {
    Compound empty({});
    Compound cycle({nullptr});
    cycle.members[0] = &cycle;
    Compound sized_cycle({nullptr, nullptr}, 8, 8);
    sized_cycle.members[0] = sized_cycle.members[1] = &sized_cycle;
    ffi_type no_elements{0, 0, FFI_TYPE_STRUCT, nullptr};
    ffi_type no_size{0, 4, FFI_TYPE_SINT32, nullptr};
    ffi_type unknown{4, 4, 99, nullptr};
    Compound mixed_lanes({&ffi_type_float, &ffi_type_sint}, 0, 0, FFI_TYPE_VECTOR);
    ASSERT_EQ(Cif(&ffi_type_sint, {&ffi_type_sint}).status, FFI_OK);
    for (ffi_type* bad : std::vector<ffi_type*>{&empty, &cycle, &sized_cycle, &no_elements, &no_size, &unknown,
                                                &mixed_lanes, nullptr}) {
        EXPECT_EQ(Cif(bad, {&ffi_type_sint}).status, FFI_BAD_TYPEDEF);
        EXPECT_EQ(Cif(&ffi_type_sint, {bad}).status, FFI_BAD_TYPEDEF);
    }
    EXPECT_EQ(Cif(&ffi_type_void, {}, FFI_FIRST_ABI).status, FFI_BAD_ABI);
    EXPECT_EQ(Cif(&ffi_type_void, {}, FFI_LAST_ABI).status, FFI_BAD_ABI);
    EXPECT_EQ(ffi_get_struct_offsets(FFI_DEFAULT_ABI, &ffi_type_sint, nullptr), FFI_BAD_TYPEDEF);
    EXPECT_EQ(ffi_get_struct_offsets(FFI_LAST_ABI, &empty, nullptr), FFI_BAD_ABI);

    ffi_cif cif;
    for (ffi_type* narrow : {&ffi_type_float, &ffi_type_sshort}) {
        ffi_type* params[] = {narrow, narrow};
        EXPECT_EQ(ffi_prep_cif_var(&cif, FFI_DEFAULT_ABI, 1, 2, &ffi_type_void, params), FFI_BAD_ARGTYPE);
        EXPECT_EQ(ffi_prep_cif_var(&cif, FFI_DEFAULT_ABI, 2, 2, &ffi_type_void, params), FFI_OK);
    }
}

TEST(Libffi, ATypeMayChangeInPlaceAndACifMayBeCopied) {
    Compound pair({&ffi_type_double, &ffi_type_double});
    Cif before(&ffi_type_double, {&pair});
    pair.members[1] = &ffi_type_sint64;
    const Cif after(&ffi_type_sint64, {&pair});
    struct Changed {
        double d;
        std::int64_t n;
    } value{1, 2};
    ffi_cif copy = after;
    std::int64_t result = 0;
    ffi_call(&copy, FFI_FN(+[](Changed c) { return c.n; }), &result, std::array<void*, 1>{&value}.data());
    EXPECT_EQ(result, 2);
}

TEST(Libffi, CallPlansCall) {
    Cif cif(&ffi_type_sint, {&ffi_type_sint});
    ffi_call_plan* plan = ffi_call_plan_alloc(&cif);
    int value = -4;
    ffi_sarg result = 0;
    ffi_call_plan_invoke(plan, FFI_FN(+[](int n) { return 2 * n; }), &result, std::array<void*, 1>{&value}.data());
    EXPECT_EQ(result, -8);
    EXPECT_GT(ffi_call_plan_size(plan), 0U);
    EXPECT_EQ(ffi_call_plan_size(nullptr), 0U);
    ffi_call_plan_free(plan);
}

}  // namespace
}  // namespace convoke

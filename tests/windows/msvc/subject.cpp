// Built for Microsoft's ABI, with no C library.

#include <convoke/convoke.h>

#define EXPORT extern "C" __declspec(dllexport)

extern "C" {
int _fltused = 0;
}
/// What `throw` needs of the C++ library: an address for the vtable of type_info.
extern const void* const type_info_vtable __asm__("??_7type_info@@6B@") = nullptr;

extern "C" unsigned long __cdecl _exception_code();

using Body = void(void*);

/// Returns the code of what `body` raises.
EXPORT unsigned long except(Body* body, void* context) {
    unsigned long code = 0;
    __try {
        body(context);
    } __except (code = _exception_code(), 1) {
        return code;
    }
    return 0;
}

EXPORT void throw_int(int value) { throw value; }

EXPORT int catch_int(Body* body, void* context) {
    try {
        body(context);
    } catch (int value) {
        return value;
    }
    return 0;
}

/// On 32-bit Windows, MinGW returns this on the x87 stack and Microsoft in eax.
struct Ratio {
    float value;
};

EXPORT Ratio halve(Ratio ratio) { return {ratio.value / 2}; }

struct Pair {
    double first, second;
};

static Pair __vectorcall scale(int by, Pair pair) { return {pair.first * by, pair.second * by}; }

EXPORT void* address_of_scale() { return reinterpret_cast<void*>(scale); }

/// Calls `halve` and is called back, with the header's defaults. Returns what became of 10.
EXPORT float use_convoke(int is_compiled) {
    const convoke_type* field = convoke_scalar(CONVOKE_F32);
    convoke_type* ratio = nullptr;
    convoke_struct_new(&field, 1, &ratio);
    const convoke_type* params[] = {ratio, convoke_scalar(CONVOKE_LONG_DOUBLE)};
    convoke_plan* halving = nullptr;
    convoke_plan* adding = nullptr;
    convoke_plan_new(CONVOKE_DEFAULT, ratio, params, 1, &halving);
    convoke_plan_new(CONVOKE_DEFAULT, ratio, params, 2, &adding);
    if (is_compiled != 0 && (convoke_plan_compile(halving) != CONVOKE_OK || convoke_plan_compile(adding) != CONVOKE_OK))
        return 0;

    Ratio given{10};
    Ratio half{};
    void* args[] = {&given};
    convoke_call(halving, reinterpret_cast<void (*)()>(halve), &half, args);

    const auto add = [](void* result, void* const* values, void*) {
        static_cast<Ratio*>(result)->value =
            static_cast<Ratio*>(values[0])->value + static_cast<float>(*static_cast<long double*>(values[1]));
    };
    convoke_callback* callback = nullptr;
    convoke_callback_new(adding, add, nullptr, &callback);
    const Ratio sum = reinterpret_cast<Ratio (*)(Ratio, long double)>(convoke_callback_address(callback))(half, 0.25L);

    convoke_callback_free(callback);
    convoke_plan_free(adding);
    convoke_plan_free(halving);
    convoke_type_free(ratio);
    return sum.value;
}

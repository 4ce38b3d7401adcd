#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "import/clang/preprocessing.hpp"

namespace convoke {
namespace {

struct MendedHeader {
    std::string_view names;
    std::string_view text;
};

// The types are those of Microsoft's Universal CRT.
constexpr auto mended_headers = std::to_array<MendedHeader>({
    {"_mingw.h", R"h(#pragma once
#define _UCRT
#define __USE_MINGW_ANSI_STDIO 0
#define USE_NO_MINGW_SETJMP_TWO_ARGS
#ifdef _M_ARM64
#define _ARM64_ 1
#endif
#pragma push_macro("_DLL")
#include_next <_mingw.h>
#pragma pop_macro("_DLL")
#undef __stdcall
#define __MINGW_IMPORT extern __declspec(dllimport)
typedef int _pid_t, pid_t;
typedef __PTRDIFF_TYPE__ ssize_t;
#ifdef __cplusplus
#define _CRT_BEGIN_C_HEADER __pragma(pack(push, 8)) extern "C" {
#define _CRT_END_C_HEADER } __pragma(pack(pop))
#ifndef _NATIVE_WCHAR_T_DEFINED
typedef unsigned short wchar_t;
#endif
#else
#define _CRT_BEGIN_C_HEADER __pragma(pack(push, 8))
#define _CRT_END_C_HEADER __pragma(pack(pop))
#endif
)h"},
    // Clang's intrin.h has these too.
    {"psdk_inc/intrin-impl.h", R"(#define __INTRINSIC_DEFINED___movsb
#define __INTRINSIC_DEFINED___movsw
#define __INTRINSIC_DEFINED___movsd
#define __INTRINSIC_DEFINED___movsq
#define __INTRINSIC_DEFINED___stosw
#define __INTRINSIC_DEFINED___stosd
#define __INTRINSIC_DEFINED___stosq
#include_next <psdk_inc/intrin-impl.h>
#undef _ReadBarrier
#undef _WriteBarrier
#undef _ReadWriteBarrier
)"},
    {"stdint.h", R"(#pragma once
#define int_fast16_t __mingw_int_fast16_t
#define uint_fast16_t __mingw_uint_fast16_t
#include_next <stdint.h>
#undef int_fast16_t
#undef uint_fast16_t
typedef int int_fast16_t;
typedef unsigned int uint_fast16_t;
#define INT_FAST16_MIN INT32_MIN
#define INT_FAST16_MAX INT32_MAX
#define UINT_FAST16_MAX UINT32_MAX
)"},
    {"fenv.h", R"(#pragma once
#include <float.h>
typedef unsigned long fexcept_t;
typedef struct fenv_t { unsigned long _Fe_ctl, _Fe_stat; } fenv_t;
#define FE_INEXACT 0x01
#define FE_UNDERFLOW 0x02
#define FE_OVERFLOW 0x04
#define FE_DIVBYZERO 0x08
#define FE_INVALID 0x10
#define FE_ALL_EXCEPT 0x1f
#define FE_TONEAREST _RC_NEAR
#define FE_DOWNWARD _RC_DOWN
#define FE_UPWARD _RC_UP
#define FE_TOWARDZERO _RC_CHOP
#define FE_DFL_ENV (&_Fenv1)
_CRT_BEGIN_C_HEADER
extern const fenv_t _Fenv1;
int __cdecl fegetround(void), __cdecl fesetround(int mode);
int __cdecl fegetenv(fenv_t *state), __cdecl fesetenv(const fenv_t *state), __cdecl feholdexcept(fenv_t *state);
int __cdecl feclearexcept(int which), __cdecl fetestexcept(int which);
int __cdecl fegetexceptflag(fexcept_t *flags, int which), __cdecl fesetexceptflag(const fexcept_t *flags, int which);
__inline int __cdecl feraiseexcept(int which), __cdecl feupdateenv(const fenv_t *state);
_CRT_END_C_HEADER
)"},
    {"complex.h", R"(#pragma once
#include <corecrt.h>
#define __convoke_complex(R, C, tag, build, times, s) \
  typedef struct tag { R _Val[2]; } tag, C; \
  C __cdecl build(R real, R imaginary), __cdecl times##cc(C x, C y), __cdecl times##cr(C x, R y); \
  R __cdecl cabs##s(C z), __cdecl carg##s(C z), __cdecl creal##s(C z), __cdecl cimag##s(C z), __cdecl norm##s(C z); \
  C __cdecl csin##s(C z), __cdecl ccos##s(C z), __cdecl ctan##s(C z), __cdecl cpow##s(C x, C y); \
  C __cdecl casin##s(C z), __cdecl cacos##s(C z), __cdecl catan##s(C z), __cdecl csqrt##s(C z); \
  C __cdecl csinh##s(C z), __cdecl ccosh##s(C z), __cdecl ctanh##s(C z), __cdecl conj##s(C z); \
  C __cdecl casinh##s(C z), __cdecl cacosh##s(C z), __cdecl catanh##s(C z), __cdecl cproj##s(C z); \
  C __cdecl cexp##s(C z), __cdecl clog##s(C z), __cdecl clog10##s(C z);
_CRT_BEGIN_C_HEADER
__convoke_complex(double, _Dcomplex, _C_double_complex, _Cbuild, _Cmul, )
__convoke_complex(float, _Fcomplex, _C_float_complex, _FCbuild, _FCmul, f)
__convoke_complex(long double, _Lcomplex, _C_ldouble_complex, _LCbuild, _LCmul, l)
_CRT_END_C_HEADER
#define _Complex_I _FCbuild(0.0F, 1.0F)
#ifndef __cplusplus
#define I _Complex_I
#endif
)"},
    {"tgmath.h", "#include <math.h>\n#include <complex.h>\n"},
    {"threads.h", R"(#pragma once
#include <time.h>
#if !defined __cplusplus && __STDC_VERSION__ < 202311L
#define thread_local _Thread_local
#endif
#define ONCE_FLAG_INIT {0}
#define TSS_DTOR_ITERATIONS 1
_CRT_BEGIN_C_HEADER
enum { mtx_plain, mtx_recursive, mtx_timed };
enum { thrd_success, thrd_nomem, thrd_timedout, thrd_busy, thrd_error };
typedef struct { uintptr_t _Type; void *_Ptr, *_Cv; unsigned _Owner, _Cnt; } mtx_t;
typedef struct { void *_Ptr; } cnd_t;
typedef struct { void *_Handle; unsigned _Tid; } thrd_t;
typedef struct { unsigned _Idx; } tss_t;
typedef struct { void *_Opaque; } once_flag;
typedef int (__cdecl *thrd_start_t)(void *);
typedef void (__cdecl *tss_dtor_t)(void *);
int __cdecl mtx_init(mtx_t *mutex, int type), __cdecl mtx_lock(mtx_t *mutex), __cdecl mtx_trylock(mtx_t *mutex);
int __cdecl mtx_unlock(mtx_t *mutex), __cdecl cnd_init(cnd_t *condition), __cdecl cnd_signal(cnd_t *condition);
int __cdecl cnd_broadcast(cnd_t *condition), __cdecl cnd_wait(cnd_t *condition, mtx_t *mutex);
int __cdecl thrd_create(thrd_t *thread, thrd_start_t start, void *argument), __cdecl thrd_detach(thrd_t thread);
int __cdecl thrd_equal(thrd_t a, thrd_t b), __cdecl thrd_join(thrd_t thread, int *result);
int __cdecl tss_create(tss_t *key, tss_dtor_t destructor), __cdecl tss_set(tss_t key, void *value);
void __cdecl mtx_destroy(mtx_t *mutex), __cdecl cnd_destroy(cnd_t *condition), __cdecl thrd_exit(int result);
void __cdecl thrd_yield(void), __cdecl tss_delete(tss_t key), *__cdecl tss_get(tss_t key);
void __cdecl call_once(once_flag *flag, void (__cdecl *function)(void));
thrd_t __cdecl thrd_current(void);
static __inline int __cdecl mtx_timedlock(mtx_t *mutex, const struct timespec *until);
static __inline int __cdecl cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *until);
static __inline int __cdecl thrd_sleep(const struct timespec *duration, struct timespec *remaining);
_CRT_END_C_HEADER
)"},
    {"vcruntime.h", "#include <corecrt.h>\n"},
    {"corecrt_io.h", "#include <io.h>\n"},
    {"corecrt_math.h corecrt_math_defines.h", "#include <math.h>\n"},
});

/// What a macro means inside MinGW's headers. Empty for nothing.
constexpr auto mingw_macros = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"_MSC_VER", ""},
    {"__GNUC__", "4"},
    {"__GNUC_MINOR__", "2"},
    {"__GXX_EXPERIMENTAL_CXX0X__", "1"},
    {"__MINGW32__", "1"},
    {"WINNT", "1"},
    {"noreturn", ""},
    // Microsoft's headers have none of POSIX's additions, so portable code declares its own.
    {"_FILE_OFFSET_BITS", ""},
    {"IN_WINPTHREAD", "1"},
    {"_PID_T_", "1"},
    {"pid_t", "__mingw_pid_t"},
    {"mode_t", "__mingw_mode_t"},
    {"ssize_t", "__mingw_ssize_t"},
    {"_SSIZE_T_DEFINED", "1"},
});

/// Each of those trades definitions with the one that has this prefix.
constexpr std::string_view other_prefix = "__convoke_other";

class MingwDisguise : public clang::PPCallbacks {
public:
    MingwDisguise(clang::Preprocessor& preprocessor, std::string folder)
        : preprocessor_(preprocessor), folder_(std::move(folder)) {}

    void LexedFileChanged(clang::FileID file, LexedFileChangeReason /*reason*/,
                          clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                          clang::SourceLocation /*location*/) override {
        const auto entry = preprocessor_.getSourceManager().getFileEntryRefForID(file);
        const bool is_inside =
            entry && (entry->getName().starts_with(folder_) || entry->getName().starts_with(mended_headers_folder));
        if (std::exchange(was_inside_, is_inside) == is_inside) return;
        for (const auto& [name, meaning] : mingw_macros) {
            clang::IdentifierInfo* real = preprocessor_.getIdentifierInfo(name);
            clang::IdentifierInfo* other = preprocessor_.getIdentifierInfo(fmt::format("{}{}", other_prefix, name));
            clang::MacroInfo* definition = preprocessor_.getMacroInfo(real);
            define(real, preprocessor_.getMacroInfo(other));
            define(other, definition);
        }
    }

private:
    void define(clang::IdentifierInfo* name, clang::MacroInfo* definition) {
        if (definition != nullptr) {
            preprocessor_.appendDefMacroDirective(name, definition);
        } else if (const clang::MacroInfo* old = preprocessor_.getMacroInfo(name)) {
            auto* room = preprocessor_.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>();
            preprocessor_.appendMacroDirective(name, std::construct_at(room, old->getDefinitionLoc()));
        }
    }

    clang::Preprocessor& preprocessor_;
    std::string folder_;
    bool was_inside_ = false;
};

}  // namespace

void add_mended_headers(clang::PreprocessorOptions& options) {
    for (const auto& [names, text] : mended_headers) {
        for (const llvm::StringRef name : llvm::split(names, ' ')) {
            options.addRemappedFile(fmt::format("{}/{}", mended_headers_folder, name.str()),
                                    llvm::MemoryBuffer::getMemBuffer(text).release());
        }
    }
}

void disguise_for_mingw(clang::Preprocessor& preprocessor, const std::string& folder) {
    std::string lines = preprocessor.getPredefines() + "#ifdef _M_IX86\n#define _X86_ 1\n#endif\n";
    for (const auto& [name, meaning] : mingw_macros) {
        if (!meaning.empty()) lines += fmt::format("#define {}{} {}\n", other_prefix, name, meaning);
    }
    preprocessor.setPredefines(lines);
    preprocessor.addPPCallbacks(std::make_unique<MingwDisguise>(preprocessor, folder));
}

}  // namespace convoke

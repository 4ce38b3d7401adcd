#include "import/pasted/vocabulary.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <span>

#include "import/pasted/tokens.hpp"

namespace convoke::pasted {
namespace {

struct Entry {
    std::string_view names;
    std::string_view meaning;
};

constexpr auto standard_types = std::to_array<Entry>({
    {"bool", "_Bool"},
    {"size_t", "__SIZE_TYPE__"},
    {"ptrdiff_t ssize_t", "__PTRDIFF_TYPE__"},
    {"va_list", "__builtin_va_list"},
    {"_Float32", "float"},
    {"_Float64 _Float32x", "double"},
    {"__m64", "long long __attribute__((vector_size(8), aligned(8)))"},
    {"__m128", "float __attribute__((vector_size(16), aligned(16)))"},
    {"__m128d", "double __attribute__((vector_size(16), aligned(16)))"},
    {"__m128i", "long long __attribute__((vector_size(16), aligned(16)))"},
    {"__m256", "float __attribute__((vector_size(32), aligned(32)))"},
    {"__m256d", "double __attribute__((vector_size(32), aligned(32)))"},
    {"__m256i", "long long __attribute__((vector_size(32), aligned(32)))"},
    {"__m512", "float __attribute__((vector_size(64), aligned(64)))"},
    {"__m512d", "double __attribute__((vector_size(64), aligned(64)))"},
    {"__m512i", "long long __attribute__((vector_size(64), aligned(64)))"},
});

/// The compiler has a macro such as `__INT8_TYPE__` for each.
constexpr std::string_view predefined_types =
    "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t intmax_t uintmax_t wchar_t "
    "wint_t char16_t char32_t int_least8_t int_least16_t int_least32_t int_least64_t uint_least8_t uint_least16_t "
    "uint_least32_t uint_least64_t";

constexpr auto system_headers = std::to_array<Entry>({
    {"int_fast8_t int_fast16_t int_fast32_t int_fast64_t uint_fast8_t uint_fast16_t uint_fast32_t uint_fast64_t",
     "stdint.h"},
    {"max_align_t NULL", "stddef.h"},
    {"true false", "stdbool.h"},
    {"off_t pid_t mode_t uid_t gid_t dev_t ino_t id_t key_t nlink_t time_t clock_t clockid_t timer_t suseconds_t "
     "blksize_t blkcnt_t loff_t caddr_t u_char u_short u_int u_long pthread_t pthread_attr_t pthread_key_t "
     "pthread_mutex_t pthread_mutexattr_t pthread_cond_t pthread_condattr_t pthread_once_t pthread_rwlock_t",
     "sys/types.h"},
    {"useconds_t", "unistd.h"},
    {"div_t ldiv_t lldiv_t", "stdlib.h"},
    {"imaxdiv_t", "inttypes.h"},
    {"float_t double_t", "math.h"},
    {"fpos_t", "stdio.h"},
    {"mbstate_t", "wchar.h"},
    {"locale_t", "locale.h"},
    {"jmp_buf sigjmp_buf", "setjmp.h"},
    {"sigset_t siginfo_t sig_atomic_t stack_t", "signal.h"},
    {"socklen_t sa_family_t", "sys/socket.h"},
    {"in_addr_t in_port_t", "netinet/in.h"},
    {"fd_set", "sys/select.h"},
    {"nfds_t", "poll.h"},
    {"DIR", "dirent.h"},
    {"sem_t", "semaphore.h"},
    {"regex_t regmatch_t", "regex.h"},
    {"float32x2_t float32x4_t float64x2_t int8x8_t int8x16_t int16x4_t int16x8_t int32x2_t int32x4_t int64x2_t "
     "uint8x8_t uint8x16_t uint16x4_t uint16x8_t uint32x2_t uint32x4_t uint64x2_t",
     "arm_neon.h"},
});

/// Each is in the header of its own name.
constexpr std::string_view cxx_headers =
    "string string_view vector array span optional variant tuple map set list "
    "deque unordered_map unordered_set complex any bitset atomic chrono "
    "filesystem initializer_list ostream istream thread mutex";

constexpr auto other_cxx_headers = std::to_array<Entry>({
    {"wstring u16string u32string u8string basic_string", "string"},
    {"wstring_view basic_string_view", "string_view"},
    {"unique_ptr shared_ptr weak_ptr allocator", "memory"},
    {"function reference_wrapper", "functional"},
    {"pair", "utility"},
    {"byte nullptr_t", "cstddef"},
    {"error_code", "system_error"},
});

// `LONG32` and `WIDE` are settled by the target.
constexpr auto foreign_types = std::to_array<Entry>({
    {"VOID _UNKNOWN code", "void"},
    {"CHAR CCHAR", "char"},
    {"INT8 sbyte s8", "signed char"},
    {"BYTE UCHAR BOOLEAN UINT8 _BYTE _BOOL1 byte uchar undefined undefined1 u8", "unsigned char"},
    {"SHORT INT16 s16", "short"},
    {"WORD USHORT UINT16 ATOM LANGID _WORD _BOOL2 word ushort undefined2 wchar16 u16", "unsigned short"},
    {"BOOL WINBOOL INT INT32 HFILE _BOOL4 s32", "int"},
    {"UINT UINT32 DWORD32 ULONG32 _DWORD dword uint undefined4 u32", "unsigned int"},
    {"LONG HRESULT NTSTATUS LSTATUS SCODE", "LONG32"},
    {"DWORD ULONG COLORREF LCID ACCESS_MASK REGSAM", "unsigned LONG32"},
    {"ulong", "unsigned long"},
    {"LONGLONG LONG64 INT64 _BOOL8 longlong s64", "long long"},
    {"ULONGLONG ULONG64 UINT64 DWORD64 DWORDLONG QWORD _QWORD qword ulonglong undefined8 u64", "unsigned long long"},
    {"_OWORD", "unsigned __int128"},
    {"INT_PTR", "__INTPTR_TYPE__"},
    {"UINT_PTR WPARAM SOCKET", "__UINTPTR_TYPE__"},
    {"LONG_PTR SSIZE_T LPARAM LRESULT", "LONGPTR"},
    {"ULONG_PTR DWORD_PTR SIZE_T", "unsigned LONGPTR"},
    {"FLOAT", "float"},
    {"DOUBLE", "double"},
    {"WCHAR OLECHAR", "WIDE"},
    {"HANDLE HGLOBAL HLOCAL HGDIOBJ PSID PSECURITY_DESCRIPTOR", "void *"},
    {"POINT", "struct tagPOINT { LONG32 x, y; }"},
    {"SIZE", "struct tagSIZE { LONG32 cx, cy; }"},
    {"RECT", "struct tagRECT { LONG32 left, top, right, bottom; }"},
    {"COORD", "struct _COORD { short X, Y; }"},
    {"FILETIME", "struct _FILETIME { unsigned LONG32 dwLowDateTime, dwHighDateTime; }"},
    {"LARGE_INTEGER", "union _LARGE_INTEGER { long long QuadPart; }"},
    {"ULARGE_INTEGER", "union _ULARGE_INTEGER { unsigned long long QuadPart; }"},
    {"GUID", "struct _GUID { unsigned LONG32 Data1; unsigned short Data2, Data3; unsigned char Data4[8]; }"},
    {"HMODULE", "struct HINSTANCE__ *"},
    {"HCURSOR", "struct HICON__ *"},
    {"LPSTR PSTR", "char *"},
    {"LPCSTR PCSTR", "const char *"},
    {"LPWSTR PWSTR BSTR LPOLESTR", "WIDE *"},
    {"LPCWSTR PCWSTR LPCOLESTR", "const WIDE *"},
    {"TCHAR", "TEXT"},
    {"LPTSTR PTSTR", "TEXT *"},
    {"LPCTSTR PCTSTR", "const TEXT *"},
});

constexpr std::string_view handles =
    "HWND HINSTANCE HDC HKEY HMENU HICON HBRUSH HBITMAP HFONT HPEN HRGN HHOOK HMONITOR HRSRC HACCEL";

constexpr auto foreign_macros = std::to_array<Entry>({
    {"WINAPI CALLBACK APIENTRY PASCAL APIPRIVATE NTAPI WSAAPI STDMETHODCALLTYPE STDAPICALLTYPE IMAGEAPI", "__stdcall"},
    {"WINAPIV STDMETHODVCALLTYPE cdecl", "__cdecl"},
    {"FASTCALL", "__fastcall"},
    {"pascal", "__pascal"},
    {"STDAPI SHSTDAPI STDMETHODIMP", "HRESULT __stdcall"},
    {"CONST", "const"},
    {"restrict", "__restrict"},
    {"__forceinline FORCEINLINE", "inline"},
    {"WINBASEAPI WINUSERAPI WINGDIAPI WINADVAPI NTSYSAPI NTSYSCALLAPI NTKERNELAPI WINSOCK_API_LINKAGE DECLSPEC_IMPORT "
     "DECLSPEC_NORETURN DECLSPEC_ALLOCATOR __kernel_entry __drv_aliasesMem _ACRTIMP _CRTIMP FAR NEAR IN OUT OPTIONAL "
     "__in "
     "__out __inout __in_opt __out_opt __inout_opt __reserved __ptr64 __unaligned UNALIGNED __noreturn __hidden "
     "__return_ptr __struct_ptr __array_ptr __cppobj __pure noreturn",
     ""},
});

const Entry* find(std::span<const Entry> table, std::string_view name) {
    const auto found = std::ranges::find_if(table, [&](const Entry& entry) { return is_among(name, entry.names); });
    return found == table.end() ? nullptr : &*found;
}

std::string alias(std::string_view type, std::string_view name) { return fmt::format("typedef {} {};\n", type, name); }

/// The file name is what an error shows when the header is not there.
std::string include(std::string_view header, std::string_view name) {
    return fmt::format("#line 1 \"<for {}>\"\n#include <{}>\n", name, header);
}

std::string replaced(std::string text, std::string_view word, std::string_view by) {
    const std::size_t at = text.find(word);
    return at == text.npos ? text : text.replace(at, word.size(), by);
}

/// What Windows' name stands for, with `P`, `LP` or `LPC` before a known one making a pointer.
std::string windows_meaning(std::string_view name) {
    if (const Entry* entry = find(foreign_types, name)) return std::string(entry->meaning);
    if (is_among(name, handles)) return fmt::format("struct {}__ *", name);
    for (const std::string_view prefix : {"P", "LP", "LPC"}) {
        const std::string_view rest = name.substr(std::min(prefix.size(), name.size()));
        if (!name.starts_with(prefix) || (find(foreign_types, rest) == nullptr && !is_among(rest, handles))) continue;
        const std::string pointee = windows_meaning(rest);
        return pointee.substr(0, pointee.find(" {")) + (prefix == "LPC" ? " const *" : " *");
    }
    return {};
}

/// Microsoft's source annotations: `_In_`, `_Out_writes_bytes_opt_`, `_Check_return_`. Also IDA's `__shifted(…)`.
bool is_annotation(std::string_view name) {
    if (name == "__shifted") return true;
    return name.size() > 3 && name.front() == '_' && name.back() == '_' && llvm::isUpper(name[1]) &&
           std::ranges::any_of(name, llvm::isLower);
}

}  // namespace

std::string standard_type(std::string_view name, const Target& target) {
    if (is_among(name, predefined_types)) {
        return alias(fmt::format("__{}_TYPE__", llvm::StringRef(name).drop_back(2).upper()), name);
    }
    const bool is_x86 = convoke::is_x86(target.architecture);
    const bool has_wide_long_double =
        target.cxx_abi != CxxAbi::microsoft &&
        (is_x86 || (target.system == System::gnu_linux && target.architecture != Architecture::arm32));
    if (has_wide_long_double && name == "_Float128") return alias(is_x86 ? "__float128" : "long double", name);
    if (has_wide_long_double && (name == "_Float64x" || (is_x86 && name == "__float80")))
        return alias("long double", name);
    if (name == "FILE") {
        return alias(target.system == System::gnu_linux ? "struct _IO_FILE"
                     : target.system == System::windows ? "struct _iobuf"
                                                        : "struct __sFILE",
                     name);
    }
    const Entry* entry = find(standard_types, name);
    return entry == nullptr ? "" : alias(entry->meaning, name);
}

std::string system_header(std::string_view name) {
    const Entry* entry = find(system_headers, name);
    return entry == nullptr ? "" : include(entry->meaning, name);
}

std::string cxx_library_name(std::string_view name, const Target& target) {
    const std::string qualified = fmt::format("std::{}", name);
    if (is_among(name, cxx_headers)) return include(name, qualified);
    if (const Entry* entry = find(other_cxx_headers, name)) return include(entry->meaning, qualified);
    const std::string type = standard_type(name, target);
    return type.empty() ? "" : "namespace std { " + type + "}\n";
}

std::string foreign_type(std::string_view name, const Target& target) {
    const bool is_windows = target.system == System::windows;
    std::string type = windows_meaning(name);
    if (type.empty()) return {};
    type = replaced(type, "LONG32", is_windows ? "long" : "int");
    type = replaced(type, "LONGPTR", is_windows && target.pointer_size() == 8 ? "long long" : "long");
    const std::string_view wide = is_windows ? "wchar_t" : "unsigned short";
    type = replaced(type, "WIDE", wide);
    if (type.find("TEXT") == type.npos) return alias(type, name);
    return fmt::format("#ifdef UNICODE\n{}#else\n{}#endif\n", alias(replaced(type, "TEXT", wide), name),
                       alias(replaced(type, "TEXT", "char"), name));
}

bool is_convention(std::string_view name) {
    const Entry* entry = find(foreign_macros, name);
    llvm::StringRef keyword = entry != nullptr ? entry->meaning : name;
    keyword.consume_front("HRESULT ");
    return keyword.starts_with("_") && is_among(keyword.trim('_'),
                                                "cdecl stdcall fastcall thiscall vectorcall pascal register clrcall "
                                                "attribute usercall userpurge spoils");
}

std::string foreign_macro(std::string_view name, bool takes_arguments) {
    const Entry* entry = find(foreign_macros, name);
    if (entry == nullptr && !is_annotation(name)) return {};
    const std::string_view meaning = entry != nullptr ? entry->meaning : "";
    return fmt::format("#ifndef {0}\n#define {0}{1} {2}\n#endif\n", name,
                       entry == nullptr && takes_arguments ? "(...)" : "", meaning);
}

}  // namespace convoke::pasted

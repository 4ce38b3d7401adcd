// Assemblies that real compilers built, against a header, on five targets at once.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "check/workshop.hpp"

namespace convoke::testing::bindings_test {
namespace {

using ::testing::HasSubstr;

constexpr std::array targets{"i686-windows-msvc", "x86_64-windows-msvc", "i686-linux-gnu", "x86_64-linux-gnu",
                             "arm64-apple-macos"};

struct Binding {
    const char* name;
    /// A letter for each target: convention, stack, placement, layout, missing, `?` for undecided, `.` for agreement.
    const char* verdicts;
    const char* c;
    /// `CDECL` stands for an import with CallingConvention.Cdecl.
    const char* csharp;
    /// Part of a message or a fix.
    const char* says = "";
};

// clang-format off
constexpr auto classic = std::to_array<Binding>({
    {"reset", "c....", "int reset(void *h, int level);", R"([DllImport("native")] static extern int reset(IntPtr h, int level);)",
     R"([DllImport("native", CallingConvention = CallingConvention.Cdecl)] static extern int reset(IntPtr h, int level);)"},
    {"no_arguments", ".....", "int no_arguments(void);", R"([DllImport("native")] static extern int no_arguments();)"},
    {"popped", "c.c..", "int __stdcall popped(int a);", "CDECL int popped(int a);", "4 bytes too high"},
    {"fast", "c.c..", "int __fastcall fast(int a, int b);", "CDECL int fast(int a, int b);", "C wrapper"},
    {"surplus", "s.s..", "int __stdcall surplus(int a);",
     R"([DllImport("native", CallingConvention = CallingConvention.StdCall)] static extern int surplus(int a, int b);)"},
    {"lacking", "ppppp", "int lacking(int a, double b);", "CDECL int lacking(int a);", "lacking(int a, double b)"},
    {"wide_long", "ppp..", "long wide_long(long x);", "CDECL long wide_long(long x);", "int wide_long(int x)"},
    {"narrow_long", "...pp", "long narrow_long(long x);", "CDECL int narrow_long(int x);"},
    {"length", ".p.pp", "size_t length(const char *s);", "CDECL int length(string s);", "UIntPtr length(string s)"},
    {"scale", "ppppp", "double scale(double x);", "CDECL double scale(float x);"},
    {"is_open", "pppp.", "bool is_open(void);", "CDECL bool is_open();", "[return: MarshalAs(UnmanagedType.U1)]"},
    {"is_shut", ".....", "bool is_shut(void);", "[return: MarshalAs(UnmanagedType.I1)] CDECL bool is_shut();"},
    {"enable", ".....", "int enable(bool on, int loud);", "CDECL bool enable(bool on, bool loud);"},
    {"set_mode", ".....", "void set_mode(unsigned char mode, int level);",
     "enum Mode { A, B = 200 } enum Level : byte { Low } CDECL void set_mode(Mode mode, Level level);"},
    {"set_big", "ppppp", "void set_big(long long big);", "enum Big { A } CDECL void set_big(Big big);"},
    {"put", "pppp.", "char put(void);", "CDECL int put();"},
    {"get_size", ".l.ll", "void get_size(size_t *size);", "CDECL void get_size(out int size);", "out UIntPtr size"},
    {"get_flag", ".....", "void get_flag(bool *flag);", "CDECL void get_flag(out bool flag);"},
    {"sum", "lllll", "void sum(const double *values, int n);", "CDECL void sum(float[] values, int n);", "double[] values"},
    {"fill", ".....", "void fill(int *values, void *any, char *text);", "CDECL void fill(byte[] values, double[] any, StringBuilder text);"},
    {"title", "lllll", "void title(const wchar_t *text);", "CDECL void title(string text);", "UnmanagedType.LPWStr"},
    {"caption", "..lll", "void caption(const wchar_t *text);", "CDECL void caption([MarshalAs(UnmanagedType.LPWStr)] string text);"},
    {"greet", "ll...", "void greet(const char *text);",
     R"([DllImport("native", CharSet = CharSet.Auto, CallingConvention = CallingConvention.Cdecl)] static extern void greet(string text);)",
     "ends after its first letter"},
    {"Show", ".....", "void ShowA(const char *text); void ShowW(const unsigned short *text);",
     R"([DllImport("native", CharSet = CharSet.Unicode, CallingConvention = CallingConvention.Cdecl)] static extern void Show(string text);)"},
    {"Hide", "mmmmm", "void HideA(const char *text);",
     R"([DllImport("native", ExactSpelling = true, CallingConvention = CallingConvention.Cdecl)] static extern void Hide(string text);)",
     R"(EntryPoint = "HideA")"},
    {"Create", ".....", "int Create(int n, void **made);",
     R"([DllImport("native", PreserveSig = false, CallingConvention = CallingConvention.Cdecl)] static extern IntPtr Create(int n);)"},
    {"hold", ".....", "void hold(void *a, void *b, void **c);",
     "class Own : Microsoft.Win32.SafeHandles.SafeHandleZeroOrMinusOneIsInvalid { Own() : base(true) {} "
     "protected override bool ReleaseHandle() { return true; } } CDECL void hold(Own a, HandleRef b, out Own c);"},
    {"variant", "?????", "void variant(void *v);", "CDECL void variant(object v);", "VARIANT"},
    {"ctl", "....p", "int ctl(int fd, unsigned op, ...);", "CDECL int ctl(int fd, uint op, IntPtr p);", "C wrapper"},
    {"say", ".p.pp", "int say(const char *f, ...);", "CDECL int say(string f, double d);"},

    {"move", ".....", "struct Point { int x, y; }; struct Point move(struct Point p, struct Point *q);",
     "struct Point { public int X, Y; } CDECL Point move(Point p, ref Point q);"},
    {"by_address", "ppppp", "void by_address(struct Point *p);", "struct Pt { int x, y, z, w, u; } CDECL void by_address(Pt p);"},
    {"packed", "lllll", "#pragma pack(1)\nstruct Packed { char tag; int n; };\n#pragma pack()\nvoid packed(struct Packed *p);",
     "struct Packed { byte tag; int n; } CDECL void packed(ref Packed p);", "Pack = 1)] struct Packed { public sbyte tag; public int n; }"},
    {"packed_too", ".....", "void packed_too(struct Packed *p);",
     "[StructLayout(LayoutKind.Sequential, Pack = 1)] class Tight { byte tag; int n; } CDECL void packed_too(Tight p);"},
    {"flags", "lllll", "struct Flags { bool a, b; long long n; }; void flags(struct Flags *f);",
     "struct Flags { bool a, b; long n; } CDECL void flags(ref Flags f);"},
    {"raw_flags", ".....", "void raw_flags(struct Flags *f);", "CDECL void raw_flags(Flags *f);"},
    {"longs", "lll..", "struct Longs { long a, b; }; void longs(struct Longs *l);", "struct Longs { long a, b; } CDECL void longs(out Longs l);"},
    {"crossed", "lllll", "struct Box { int width, height; }; void crossed(struct Box *b);", "struct Box { int Height, Width; } CDECL void crossed(ref Box b);"},
    {"cut", "lllll", "struct Stat { int a, b, c; }; void cut(struct Stat *s);", "struct Stat { int a, b; } CDECL void cut(out Stat s);"},
    {"versioned", "?????", "struct Info { int cbSize, a, b; }; void versioned(struct Info *s);", "struct Info { int cbSize, a; } CDECL void versioned(ref Info s);"},
    {"derived", ".....", "void derived(struct Point *p);", "struct Point3 { int x, y, z; } CDECL void derived(ref Point3 p);"},
    {"stride", "lllll", "void stride(struct Point *p, int n);", "CDECL void stride(Point3[] p, int n);"},
    {"bits", ".....", "struct Bits { unsigned a : 1, b : 7; long long wide; char name[6]; short n[3]; }; void bits(struct Bits *b);",
     "struct Bits { uint all; long wide; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 6)] string name; fixed short n[3]; } CDECL void bits(ref Bits b);"},
    {"overlay", ".....", "struct Tagged { int tag; union { int i; float f; } u; char rest[24]; }; void overlay(struct Tagged *t);",
     "[StructLayout(LayoutKind.Explicit, Size = 32)] struct Tagged { [FieldOffset(0)] int tag; [FieldOffset(4)] int i; [FieldOffset(4)] float f; }"
     "CDECL void overlay(ref Tagged t);"},
    {"fixed_offset", ".l.ll", "struct Node { int tag; void *next; }; void fixed_offset(struct Node *n);",
     "[StructLayout(LayoutKind.Explicit)] struct Node { [FieldOffset(0)] int tag; [FieldOffset(4)] IntPtr next; } CDECL void fixed_offset(ref Node n);"},
    {"query", ".....", "struct Id { unsigned a; unsigned short b, c; unsigned char d[8]; }; void query(const struct Id *id, struct Id *out);",
     "CDECL void query([MarshalAs(UnmanagedType.LPStruct)] Guid id, out Guid result);"},

    {"sort", "c....", "void sort(int (*compare)(const void *a, const void *b));",
     "delegate int Compare(IntPtr a, IntPtr b); CDECL void sort(Compare compare);",
     "[UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate int Compare(IntPtr a, IntPtr b);"},
    {"listen", "ppppp", "void listen(void (*on)(double level));",
     "[UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate void On(float level); CDECL void listen(On on);"},
    {"install", "c....", "struct Hooks { int n; void (*done)(int code); }; void install(struct Hooks *hooks);",
     "delegate void Done(int code); struct Hooks { int n; Done done; } CDECL void install(ref Hooks hooks);", "'hooks->done'"},
    {"connect_any", "?????", "void connect_any(void (*any)(void));", "CDECL void connect_any(On any);"},
    {"intializer", "mmmmm", "void initializer(void);", "CDECL void intializer();", "whether initializer is the function meant"},
    {"get_level", "?????", "void set_level(int *level);", "CDECL void get_level(out int level);"},
    {"undeclared", "?????", "", "CDECL void undeclared();"},
    {"Sleep", ".....", "", R"([DllImport("kernel32.dll")] static extern void Sleep(uint ms);)"},
});

constexpr auto modern = std::to_array<Binding>({
    {"add", "c....", "int add(int a, int b);", R"([LibraryImport("native")] private static partial int add(int a, int b);)",
     "[UnmanagedCallConv(CallConvs = new[] { typeof(CallConvCdecl) })] private static partial int add(int a, int b);"},
    {"seek", ".....", "long seek(unsigned long to);", "GENERATED CLong seek(CULong to);"},
    {"tell", "ppp..", "long tell(void);", "GENERATED long tell();", "CLong tell()"},
    {"open_file", ".....", "bool open_file(const char *path, size_t *size, int flag);",
     "[return: MarshalAs(UnmanagedType.U1)] GENERATED bool open_file([MarshalAs(UnmanagedType.LPUTF8Str)] string path, out nuint size, "
     "[MarshalAs(UnmanagedType.Bool)] bool flag);"},
    {"rename_file", "lllll", "void rename_file(const char *path);", "GENERATED void rename_file([MarshalAs(UnmanagedType.LPWStr)] string path);"},
    {"total", "lllll", "void total(const double *values);", "GENERATED void total(ReadOnlySpan<float> values);"},
    {"each", "c....", "void each(void (*visit)(int item));", "GENERATED void each(delegate* unmanaged<int, void> visit);",
     "delegate* unmanaged[Cdecl]<int, void>"},
    {"each_too", ".....", "void each_too(void (*visit)(int item));", "GENERATED void each_too(delegate* unmanaged[Cdecl, SuppressGCTransition]<int, void> visit);"},
    {"later", "c....", "void later(void (*run)(int item));", "delegate void Run(int item); GENERATED void later(Run run);"},
    {"unconverted", ".....", "struct Pair { bool on; unsigned short letter; }; bool unconverted(struct Pair p);",
     "struct Pair { bool on; char letter; } CDECL bool unconverted(Pair p);"},
    {"generic", ".....", "struct Quad { float v[4]; int *p; }; void generic(struct Quad *q);",
     "[InlineArray(4)] struct Four<T> { T first; } struct Quad<T> where T : unmanaged { Four<float> v; T* p; } CDECL void generic(Quad<int>* q);"},
    {"Open", "..mmm", "void OpenA(int n);", "CDECL void Open(int n);"},
});
// clang-format on

std::string replaced(std::string text, std::string_view word, std::string_view by) {
    for (std::size_t at = 0; (at = text.find(word, at)) != text.npos; at += by.size())
        text.replace(at, word.size(), by);
    return text;
}

std::string class_of(std::span<const Binding> bindings) {
    std::string text = "unsafe partial class Native {\n";
    for (const Binding& binding : bindings) text += fmt::format("{}\n", binding.csharp);
    text =
        replaced(text, "CDECL", R"([DllImport("native", CallingConvention = CallingConvention.Cdecl)] static extern)");
    return replaced(
               text, "GENERATED",
               R"([LibraryImport("native")] [UnmanagedCallConv(CallConvs = [typeof(CallConvCdecl)])] private static partial)") +
           "}";
}

std::string header_of(std::span<const Binding> bindings) {
    std::string text = "#include <stdbool.h>\n#include <stddef.h>\n";
    for (const Binding& binding : bindings) text += fmt::format("{}\n", binding.c);
    return text;
}

Checked expect_verdicts(const Workshop& shop, std::span<const Binding> bindings) {
    shop.write("native.h", header_of(bindings));
    std::vector<std::string> arguments{"Native.dll", "--against", "native.h"};
    for (const char* target : targets) arguments.insert(arguments.end(), {"--target", target});
    Checked result = shop.check(arguments);
    EXPECT_EQ(result.status, 1);
    for (const Binding& binding : bindings) {
        std::string letters;
        for (const char* target : targets) {
            const std::string verdict = result.verdict(binding.name, target);
            letters += verdict.empty() ? '.' : verdict == "undecided" ? '?' : verdict.front();
        }
        EXPECT_EQ(letters, binding.verdicts) << binding.name << "\n" << result.text(binding.name);
        EXPECT_THAT(result.text(binding.name), HasSubstr(binding.says)) << binding.name;
    }
    return result;
}

/// Each corrected import takes the place of the wrong one.
std::string with_fixes(std::span<const Binding> bindings, const Checked& result, const std::string& target) {
    std::string text = class_of(bindings);
    for (const Reported& finding : result.findings) {
        if (std::ranges::count(finding.targets, target) == 0 || finding.fix.find("static extern") == std::string::npos)
            continue;
        const std::size_t name = text.find(fmt::format(" {}(", finding.function));
        const std::size_t start = text.rfind("[DllImport", name);
        text.replace(start, text.find(';', name) + 1 - start, finding.fix);
    }
    return text;
}

TEST(Bindings, OfMonoAreJudgedOnEachTargetAndTheirFixesHold) {
    const Workshop shop;
    shop.mono("Native.dll", class_of(classic));
    const Checked before = expect_verdicts(shop, classic);

    for (const std::string target : {"i686-windows-msvc", "x86_64-linux-gnu"}) {
        shop.mono("Fixed.dll", with_fixes(classic, before, target));
        const Checked after = shop.check({"Fixed.dll", "--against", "native.h", "--target", target});
        for (const Reported& finding : after.findings) {
            EXPECT_THAT(finding.fix, Not(HasSubstr("static extern")));
        }
        EXPECT_LT(after.findings.size() + 10, before.findings.size());
    }
}

TEST(Bindings, OfModernDotnetAreJudgedOnEachTarget) {
    const Workshop shop;
    shop.dotnet("Native.dll", "[assembly: DisableRuntimeMarshalling]\n" + class_of(modern));
    expect_verdicts(shop, modern);
}

TEST(Bindings, ReachCxxMethods) {
    const Workshop shop;
    shop.write("k.hpp", R"(
        struct K { int m(int a); };
        struct Size { float w, h; };
        struct View { Size __stdcall size(); };
        struct H { long v; ~H(); };
        H acquire(int n);
        int plain(int n);)");
    shop.dotnet("K.dll", R"(class Native {
        struct Size { float w, h; }
        struct H { long v; }
        [DllImport("k.dll", EntryPoint = "?m@K@@QAEHH@Z")] static extern int by_default(IntPtr self, int a);
        [DllImport("k.dll", EntryPoint = "?m@K@@QAEHH@Z", CallingConvention = CallingConvention.ThisCall)]
        static extern int this_call(IntPtr self, int a);
        [DllImport("k.dll", EntryPoint = "?size@View@@QAG?AUSize@@XZ")] static extern Size size(IntPtr self);
        [DllImport("k.dll", EntryPoint = "?size@View@@QAG?AUSize@@XZ")]
        [UnmanagedCallConv(CallConvs = [typeof(CallConvStdcall), typeof(CallConvMemberFunction)])]
        static extern Size as_member(IntPtr self);
        [DllImport("k.dll", EntryPoint = "?size@View@@QAG?AUSize@@XZ")] static extern IntPtr spelled(IntPtr self, out Size size);
        [DllImport("libk.so", EntryPoint = "_ZN1K1mEi")] static extern int on_linux(IntPtr self, int a);
        [DllImport("libk.so", EntryPoint = "_Z7acquirei")] static extern H acquire(int n);
        [DllImport("libk.so")] static extern int plain(int n);
    })");
    const Checked result = shop.check({"K.dll", "--against", "k.hpp", "--target", "win32", "--target", "linux64"});
    EXPECT_EQ(result.verdict("by_default"), "convention");
    EXPECT_THAT(result.text("by_default"), HasSubstr("CallingConvention.ThisCall"));
    EXPECT_THAT(result.text("by_default"), HasSubstr("4 bytes too low"));
    EXPECT_EQ(result.verdict("size"), "placement+stack");
    EXPECT_THAT(result.text("size"), HasSubstr("CallConvMemberFunction"));
    EXPECT_EQ(result.verdict("acquire"), "placement");
    EXPECT_THAT(result.text("acquire"), HasSubstr("IntPtr acquire(out H result, int n)"));
    EXPECT_EQ(result.verdict("plain"), "missing");
    EXPECT_THAT(result.text("plain"), HasSubstr(R"(EntryPoint = "_Z5plaini")"));
    for (const char* right : {"this_call", "as_member", "spelled", "on_linux"})
        EXPECT_EQ(result.verdict(right), "") << right;
}

TEST(Bindings, TakeTypesFromAssembliesAtHandAndGuessAtNoOthers) {
    const Workshop shop;
    shop.write("native.h", "struct P { int x; }; void by_value(struct P p); void by_reference(struct P *p);");
    shop.mono("Types.dll", "namespace Geo { public class Outer { public struct P { public float x; } } }");
    shop.mono("Native.dll", R"(class Native {
        [DllImport("native")] static extern void by_value(Geo.Outer.P p);
        [DllImport("native")] static extern void by_reference(ref Geo.Outer.P p); })",
              "-r:Types.dll");
    EXPECT_EQ(shop.check({"Native.dll", "--against", "native.h"}).functions("layout").size(), 2);

    shop.shell("mkdir lib; mv Types.dll lib");
    const Checked without = shop.check({"Native.dll", "--against", "native.h"});
    EXPECT_EQ(without.status, 2);
    EXPECT_EQ(without.undecided, 2);
    EXPECT_THAT(without.text("by_value"), HasSubstr("--reference"));
    EXPECT_EQ(shop.check({"Native.dll", "--against", "native.h", "--reference", "lib"}).functions("layout").size(), 2);
}

}  // namespace
}  // namespace convoke::testing::bindings_test

// The two runtimes say how they lay out random structs, and the importer must agree with both.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <random>
#include <ranges>
#include <sstream>

#include "check/workshop.hpp"
#include "import/dotnet/imports.hpp"

namespace convoke::testing::layout_test {
namespace {

constexpr std::size_t struct_count = 300;

class StructWriter {
public:
    std::string program() {
        std::string text = "enum Small : byte { A } enum Large : long { A } delegate void Callback();\n";
        std::string imports;
        std::string prints;
        for (std::size_t index = 0; index < struct_count; ++index) {
            text += write_struct(index);
            imports += fmt::format("[DllImport(\"native\")] static extern void f{0}(ref S{0} s);\n", index);
            prints += fmt::format("Show(typeof(S{}));\n", index);
        }
        return text + "class Program {\n" + imports + "static void Main() {\n" + prints + R"(}
            static void Show(Type type) {
                Console.Write(type.Name + " " + Marshal.SizeOf(type));
                foreach (var field in type.GetFields()) Console.Write(" " + Marshal.OffsetOf(type, field.Name));
                Console.WriteLine();
            } })";
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }

    std::string plain_field(const std::string& name) {
        constexpr std::array types{"byte",  "sbyte",  "short",  "ushort", "int",   "uint", "long", "ulong",
                                   "float", "double", "IntPtr", "Small",  "Large", "Guid", "int*"};
        if (below(6) != 0) return fmt::format("public {} {};", types.at(below(types.size())), name);
        return fmt::format("public fixed {} {}[{}];", types.at(below(10)), name, 1 + below(5));
    }

    std::string any_field(const std::string& name, std::size_t index) {
        constexpr std::array converted{
            "public bool",
            "public char",
            "public string",
            "public Callback",
            "public DateTime",
            "[MarshalAs(UnmanagedType.U1)] public bool",
            "[MarshalAs(UnmanagedType.U2)] public char",
            "[MarshalAs(UnmanagedType.ByValTStr, SizeConst = 5)] public string",
            "[MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] public short[]",
            "[MarshalAs(UnmanagedType.ByValArray, SizeConst = 3, ArraySubType = UnmanagedType.U1)] public bool[]"};
        const std::size_t choice = below(8);
        if (choice == 0 && index != 0) return fmt::format("public S{} {};", below(index), name);
        return choice < 4 ? fmt::format("{} {};", converted.at(below(converted.size())), name) : plain_field(name);
    }

    std::string write_struct(std::size_t index) {
        const bool is_explicit = below(5) == 0;
        std::string fields;
        for (std::size_t field = 0, count = 1 + below(6), offset = 0; field < count; ++field, offset += 8 * below(3)) {
            const std::string name = fmt::format("m{}", field);
            fields +=
                is_explicit ? fmt::format("[FieldOffset({})] {} ", offset, plain_field(name)) : any_field(name, index);
        }
        return fmt::format(
            "[StructLayout(LayoutKind.{}, Pack = {}, Size = {}, CharSet = CharSet.{})] unsafe struct S{} {{ {} }}\n",
            is_explicit ? "Explicit" : "Sequential", below(2) == 0 ? 0 : 1U << below(5),
            below(6) == 0 ? 8 * below(12) : 0, below(2) == 0 ? "Ansi" : "Unicode", index, fields);
    }

    std::mt19937 random_{7};  // NOLINT(bugprone-random-generator-seed)
};

void collect_offsets(const Type& record, std::uint32_t start, std::map<std::string, std::uint32_t>& offsets) {
    for (const Field& field : record.fields) {
        if (field.name == nullptr) collect_offsets(*field.type, start + field.offset(), offsets);
        if (field.name != nullptr && field.name[0] == 'm') offsets[field.name] = start + field.offset();
    }
}

/// Returns how many of the structs the importer is sure of.
std::size_t expect_layouts(const std::string& assembly, const std::string& printed) {
    dotnet::References references({});
    const auto module = dotnet::open_module(assembly);
    std::istringstream lines(printed);
    std::size_t known = 0;
    for (const dotnet::Method& import : read_imports(*module, references, *find_target("x86_64-linux-gnu"))) {
        std::string expected;
        std::getline(lines, expected);
        const Type* record = import.function.signature.params[0]->origin->pointee;
        if (record == nullptr) continue;
        std::map<std::string, std::uint32_t> offsets;
        collect_offsets(*record, 0, offsets);
        EXPECT_EQ(fmt::format("{} {} {}", record->origin->spelling, record->size,
                              fmt::join(offsets | std::views::values, " ")),
                  expected);
        ++known;
    }
    return known;
}

TEST(Layouts, AreThoseOfTheRuntimes) {
    const Workshop shop;
    const std::string program = StructWriter().program();
    shop.dotnet("Core.exe", program);
    EXPECT_EQ(expect_layouts(shop / "Core.exe", shop.run_dotnet("Core.exe")), struct_count);
    // Where Mono has its own ideas, an assembly that it may run is undecided.
    shop.mono("Mono.exe", program);
    const std::size_t known = expect_layouts(shop / "Mono.exe", shop.shell("mono Mono.exe"));
    EXPECT_GT(known, struct_count * 2 / 3);
    fmt::print("{} of {} layouts are the same under Mono\n", known, struct_count);
}

TEST(Layouts, OfDerivedClassesAreThoseOfTheRuntimes) {
    const std::string program = R"(
        [StructLayout(LayoutKind.Sequential)] class Word { public int m0; }
        [StructLayout(LayoutKind.Sequential)] class Wide { public long m0; public byte m1; }
        [StructLayout(LayoutKind.Sequential, Size = 16)] class S0 : Word { public int m1; }
        [StructLayout(LayoutKind.Sequential)] class S1 : Wide { public byte m2; }
        class Program {
            [DllImport("native")] static extern void f0(S0 s);
            [DllImport("native")] static extern void f1(S1 s);
            static void Show(Type type, int count) {
                Console.Write(type.Name + " " + Marshal.SizeOf(type));
                for (int i = 0; i < count; ++i) Console.Write(" " + Marshal.OffsetOf(type, "m" + i));
                Console.WriteLine();
            }
            static void Main() { Show(typeof(S0), 2); Show(typeof(S1), 3); }
        })";
    const Workshop shop;
    shop.dotnet("Core.exe", program);
    EXPECT_EQ(expect_layouts(shop / "Core.exe", shop.run_dotnet("Core.exe")), 2U);
    shop.mono("Mono.exe", program);
    EXPECT_EQ(expect_layouts(shop / "Mono.exe", shop.shell("mono Mono.exe")), 1U);
}

TEST(Metadata, ThatIsSpoiltIsReadOrRefused) {
    const std::string file = read_file("/usr/lib/cli/glib-sharp-2.0/glib-sharp.dll");
    const std::string_view sound = dotnet::find_metadata(file).value();
    std::mt19937 random(3);
    std::size_t refused = 0;
    constexpr std::size_t rounds = 200;
    for (std::size_t round = 0; round < rounds; ++round) {
        std::string metadata(sound);
        for (int spoilt = 0; spoilt < 40; ++spoilt) metadata[random() % metadata.size()] = static_cast<char>(random());
        try {
            dotnet::References references({});
            read_imports(dotnet::Module(metadata, nullptr), references, targets.at(round % targets.size()));
        } catch (const dotnet::Malformed&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 0);
    EXPECT_LT(refused, rounds);
}

}  // namespace
}  // namespace convoke::testing::layout_test

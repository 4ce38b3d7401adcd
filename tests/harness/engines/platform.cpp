#include "harness/engines/platform.hpp"

#include "harness/program.hpp"
#include "harness/rows/family.hpp"
#include "harness/rows/x86_64.hpp"

namespace convoke::harness {
namespace {

std::string_view system_file(const Target& target) {
    return target.system == System::windows ? "windows" : target.system == System::bare_metal ? "bare_metal" : "linux";
}

std::string wine() { return testing::source_folder() / "scripts/wine"; }

void build_engine(const testing::ScratchFolder& folder, const Platform& platform, Client client) {
    const Row own = rows_matching(row_name(platform.target, name_of(conventions_of(platform.target).front()))).at(0);
    folder.write("clobber.h", fmt::format("#define CLOBBER {}\n", own.machine.clobber));
    const std::string commands = fmt::format(
        R"(T="$0/tests/harness/target"
{} -O1 -g -Wall -Wextra -Werror -fno-pic -DWITH_ENGINE -I. -I"$0/include" -I"$0/include/convoke/libffi" -c \
    "$T"/agent.c "$T"/engine/engine.c "$T"/engine/{}.c "$T"/engine/{}.c "$T"/{})",
        platform.compiler, client == Client::c_api ? "c_api" : "libffi", system_file(platform.target), platform.probe);
    const testing::Outcome outcome = testing::run({"sh", "-ec", commands, folders.sources}, {.folder = folder.path()});
    if (outcome.status != 0) throw std::runtime_error("the engine does not build: " + outcome.err);
}

}  // namespace

std::filesystem::path library_of(const Platform& platform, Client client) {
    // The harness's own build has the host's libraries.
    const bool is_host = platform.target.name == "x86_64-linux-gnu";
    std::filesystem::path library = folders.libraries /
                                    (is_host ? testing::build_folder().filename() : platform.target.name) /
                                    (client == Client::c_api ? "lib/libconvoke.a" : "lib/convoke/libffi.so.8");
    if (exists(library)) return library;
    throw std::runtime_error(fmt::format("there is no {}; build that preset, or give --libraries", library.string()));
}

std::string link_options(const Platform& platform) {
    if (platform.target.system == System::windows) return "-static";
    if (platform.target.system == System::bare_metal) {
        return "-nostartfiles --specs=nosys.specs -Wl,--no-enum-size-warning,--section-start=.vectors=0";
    }
    std::string options = R"(-no-pie -Wl,-z,noexecstack,--disable-new-dtags,-rpath,"${LIBRARY%/*}")";
    if (platform.target.architecture == Architecture::x86_32) {
        // The cross C library only works with its own loader.
        options += ",-rpath,/usr/i686-linux-gnu/lib,--dynamic-linker=/usr/i686-linux-gnu/lib/ld-linux.so.2";
    }
    return options;
}

std::vector<Platform> platforms() {
    const auto under_qemu = [](std::string_view name, std::string_view options, const char* probe,
                               std::string_view processor = "max") {
        // After fork, QEMU 7 may wait for ever for a lock of GLib's own allocator.
        return Platform{*find_target(name), fmt::format("{}-gcc {}", name, options), probe,
                        fmt::format("G_SLICE=always-malloc qemu-{} -cpu {} -L /usr/{}", name.substr(0, name.find('-')),
                                    processor, name)};
    };
    const auto cortex_m4 = [](std::string_view name, std::string_view options) {
        return Platform{*find_target(name), fmt::format("arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb {}", options),
                        "cortex_m4.S"};
    };
    return {{*find_target("x86_64-linux-gnu"), "gcc", x86_64_probe()},
            {*find_target("i686-linux-gnu"), "i686-linux-gnu-gcc -msse2", "x86_32.S"},
            {*find_target("x86_64-windows-gnu"), "x86_64-w64-mingw32-gcc", x86_64_probe(), "'" + wine() + "'"},
            {*find_target("i686-windows-gnu"), "i686-w64-mingw32-gcc -msse2", "x86_32.S", "'" + wine() + "'"},
            // QEMU's own cipher for signed pointers is far quicker than Arm's.
            under_qemu("aarch64-linux-gnu", "", "arm64.S", "max,pauth-impdef=on"),
            under_qemu("arm-linux-gnueabihf", "", "arm32.S"),
            under_qemu("arm-linux-gnueabi", "-march=armv7-a", "arm32.S"),
            under_qemu("riscv64-linux-gnu", "", "riscv64.S", "rv64"),
            cortex_m4("thumbv7em-none-eabihf", "-mfloat-abi=hard -mfpu=fpv4-sp-d16"),
            cortex_m4("thumbv7em-none-eabi", "-mfloat-abi=soft")};
}

void add_engine_commands(Row& row, const Platform& platform) {
    const bool is_windows = platform.target.system == System::windows;
    // The cases bring their own of these, in their own convention.
    row.link = "llvm-objcopy-19";
    for (const char* name : {"memcpy", "memmove", "memset"}) {
        const bool has_prefix = is_windows && platform.target.architecture == Architecture::x86_32;
        row.link += fmt::format(" --redefine-sym {0}{1}=cases_{1}", has_prefix ? "_" : "", name);
    }
    row.link += is_windows ? " cases.o\nsed -i /GNU-stack/d symbols.s\n" : " cases.o\n";
    row.link += fmt::format(R"({} {} "$ENGINE"/*.o symbols.s cases.o "$LIBRARY" -o {})", platform.compiler,
                            link_options(platform), is_windows ? "program.exe" : "program");
    if (platform.target.system != System::bare_metal) {
        row.run = fmt::format("{} ./program{} <script >log", platform.emulator, is_windows ? ".exe" : "");
    }
}

std::vector<std::string> engine_environment(const Platform& platform, Client client) {
    const std::filesystem::path library = library_of(platform, client);
    static std::map<std::pair<std::string_view, Client>, std::unique_ptr<testing::ScratchFolder>> engines;
    auto& engine = engines[{platform.target.name, client}];
    if (!engine) {
        auto folder = std::make_unique<testing::ScratchFolder>();
        build_engine(*folder, platform, client);
        // Making Wine's prefix takes longer than a run may.
        if (platform.target.system == System::windows) testing::run({wine(), "cmd", "/c", "exit"});
        engine = std::move(folder);
    }
    return {"ENGINE=" + engine->path().string(), "LIBRARY=" + library.string()};
}

}  // namespace convoke::harness

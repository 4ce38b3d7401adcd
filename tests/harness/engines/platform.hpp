#pragma once

#include <filesystem>

#include "harness/row.hpp"

namespace convoke::harness {

/// The public interface that an engine is a client of.
enum class Client : std::uint8_t { c_api, libffi };

/// A target that the runtime is built for, and how a program with an engine is built and run there.
struct Platform {
    Target target;
    /// The C compiler with its options, and the probe's file.
    std::string compiler;
    std::string probe;
    /// Stands before the program's name.
    std::string emulator{};

    [[nodiscard]] bool compiles_code() const { return target.system != System::bare_metal; }
    [[nodiscard]] bool can_fork() const { return target.system == System::gnu_linux; }
};

std::vector<Platform> platforms();

/// Throws if it has not been built.
std::filesystem::path library_of(const Platform& platform, Client client);
/// They expect that path in $LIBRARY.
std::string link_options(const Platform& platform);

/// Gives a compiler's row the commands that link its cases to an engine, and run them.
void add_engine_commands(Row& row, const Platform& platform);

/// What those commands need in their environment. It compiles the engine on first use.
std::vector<std::string> engine_environment(const Platform& platform, Client client);

}  // namespace convoke::harness

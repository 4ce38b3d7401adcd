#pragma once

#include "cli/command.hpp"
#include "import/source.hpp"

namespace convoke::cli {

/// `--lang`, `-I`, `-D`, `--sysroot`, `-p`, `--cflags`, `--encoding` and `--default-convention`.
struct SourceOptions {
    std::string language;
    std::vector<std::string> include_folders;
    std::vector<std::string> defines;
    std::string sysroot;
    std::string compile_commands;
    std::vector<std::string> flags;
    std::string encoding;
    std::string default_convention;

    void add_to(std::vector<Option>& options);
    /// Reads a SOURCE argument: text, a path, or `-`.
    [[nodiscard]] Source read(const std::string& argument) const;
};

/// Adds `--function`, `--all` and `--varargs`.
void add_selection(std::vector<Option>& options, Selection& selection);

/// Nothing for an empty name.
std::optional<Compiler> compiler_named(const std::string& name);

/// The target for `--target` and `--compiler`, as the source's flags change it. Empty means that of the source's
/// project, or else the host and the platform's compiler.
Target resolve_target(const std::string& spelling, const std::string& compiler, const Source& source = {});

/// The same for a repeated `--target`, where `all` stands for every target.
std::vector<Target> resolve_targets(const std::vector<std::string>& spellings, const std::string& compiler,
                                    const Source& source = {});

}  // namespace convoke::cli

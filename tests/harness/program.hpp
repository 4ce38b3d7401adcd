#pragma once

#include "harness/batch.hpp"
#include "support/process.hpp"

namespace convoke::harness {

/// A row's compiler or linker failed.
struct BuildError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Steps for the agent; see target/protocol.h.
struct Script {
    std::string bytes{};
    std::size_t report_size = 0;

    void step(std::uint32_t kind, std::uint32_t to = 0, std::uint32_t from = 0, std::uint32_t size = 0);
    void write(std::uint32_t to, ByteSpan data);
    void report(std::uint32_t from, std::uint32_t size);
    void append(const Script& more);
};

/// Where programs' parts come from, and where they go.
struct Folders {
    /// Has include/ and tests/harness/target/.
    std::filesystem::path sources = testing::source_folder();
    /// Has a build for each preset.
    std::filesystem::path libraries = testing::build_folder().parent_path();
    /// If set, each program is copied here with its source and its script, before it runs.
    std::filesystem::path kept{};
};
inline Folders folders;

/// A batch, compiled and linked by its row's commands.
class Program {
public:
    /// Places in the program's table `symbols_`.
    static constexpr std::uint32_t receiver = 0;
    static constexpr std::uint32_t layouts = 1;
    /// An engine fills these two.
    static constexpr std::uint32_t engine_caller = 2;
    static constexpr std::uint32_t engine_callback = 3;
    static constexpr std::uint32_t callee(std::size_t subject) { return static_cast<std::uint32_t>(4 + 2 * subject); }
    static constexpr std::uint32_t caller(std::size_t subject) { return callee(subject) + 1; }

    /// The row's commands also find `environment`.
    explicit Program(const Batch& batch, std::vector<std::string> environment = {});

    [[nodiscard]] bool checks_layouts() const { return checks_layouts_; }
    /// Empty when the compiler's object file defines the symbol that Convoke predicts.
    [[nodiscard]] std::string check_symbol(const Subject& subject) const;
    /// What each script reports, which falls short where the program dies in it. It gives up on the
    /// other scripts after `deaths` of those.
    [[nodiscard]] std::vector<Bytes> run(std::span<const Script> scripts, std::size_t deaths = SIZE_MAX) const;

private:
    [[nodiscard]] testing::Outcome shell(const std::string& commands) const;
    std::string build_step(const std::string& commands) const;  // NOLINT(modernize-use-nodiscard)
    void write_symbols(const std::string& listing);

    const Batch& batch_;
    testing::ScratchFolder folder_;
    std::vector<std::string> environment_;
    std::multimap<std::size_t, std::string> callee_symbols_;
    bool checks_layouts_ = false;
};

}  // namespace convoke::harness

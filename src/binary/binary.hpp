#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "binary/evidence.hpp"
#include "model/target.hpp"

namespace convoke {

/// A file that is missing, truncated, corrupt or no binary. The message has its name and the cause.
struct BinaryError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

enum class FileFormat : std::uint8_t { elf, coff, mach_o };

enum class FileKind : std::uint8_t { object, archive, import_library, shared_library, executable };

enum class Visibility : std::uint8_t {
    /// Other files can link to it or look it up.
    exported,
    /// Global, but kept inside the linked file: hidden, or missing from a DLL's export table.
    hidden,
    /// `static`. In a linked ELF file the linker makes hidden symbols local too.
    local,
    /// The file only refers to it.
    undefined,
};

struct Symbol {
    /// As the file has it, with any decoration, without an ELF version. `#12` for an export with only an ordinal.
    std::string name{};
    Visibility visibility = Visibility::exported;
    bool is_function = true;
    /// From a DLL's export table, where a C name usually lacks the `_` and perhaps the `@N` that an object gives it.
    bool is_export_name = false;
    std::optional<std::uint32_t> ordinal{};
    /// `NTDLL.RtlFree` for a forwarded export; the DLL's name for an entry of an import library.
    std::string forwarder{};
    /// Index into `Binary::members`.
    std::uint32_t member = 0;
    /// In an object, sections are laid end to end to give addresses.
    std::uint64_t address = 0;
    /// Arm 32 only.
    bool is_thumb = false;
    /// An ELF indirect function: the code at `address` only picks the real one.
    bool is_resolver = false;
    /// An ELF function whose size is 0: it has no bytes, or its assembly does not say how many.
    bool has_no_size = false;
};

/// One object of an archive, or the whole of any other file.
struct Member {
    /// Empty outside an archive.
    std::string name{};
    /// Nothing for a processor that Convoke has no target for. On Windows the environment, and so the
    /// compiler, is a guess unless `Binary::knows_compiler`.
    std::optional<Target> target{};
    /// `x86-64`, `mips`.
    std::string processor{};
    /// `FreeBSD`, `iOS`: the file says that it is for a system that Convoke has no target for. `target` then serves
    /// to read names and code, but its rules are not the file's.
    std::string other_system{};
    /// Only when Arm's build attributes or the ELF header state it.
    std::optional<FloatAbi> float_abi{};

    [[nodiscard]] bool has_own_target() const { return target && other_system.empty(); }
    /// `mips`, `FreeBSD on x86-32`.
    [[nodiscard]] std::string platform() const {
        return other_system.empty() ? processor : other_system + " on " + processor;
    }
};

/// One architecture's worth of a file.
class Binary {
public:
    /// One for each slice of a universal Mach-O file, else exactly one. Throws BinaryError.
    static std::vector<Binary> open(const std::string& path);
    /// Whether the file starts as something that `open` reads. False too when it cannot be read.
    static bool is_binary(const std::string& path);

    Binary(Binary&&) noexcept;
    Binary& operator=(Binary&&) noexcept;
    ~Binary();

    [[nodiscard]] const std::string& path() const;
    [[nodiscard]] FileFormat format() const;
    [[nodiscard]] FileKind kind() const;
    /// Never empty.
    [[nodiscard]] std::span<const Member> members() const;
    /// The first member's.
    [[nodiscard]] const std::optional<Target>& target() const;
    /// The file shows whose rules built it, by its names, sections or comments.
    [[nodiscard]] bool knows_compiler() const;
    /// The name that it gives itself, as a soname does. May be empty.
    [[nodiscard]] const std::string& library_name() const;
    /// The libraries that a linked file loads.
    [[nodiscard]] std::span<const std::string> needed() const;

    /// In the file's order. Of an ELF symbol's versions, only the default one, or else the first.
    [[nodiscard]] std::span<const Symbol> symbols() const;
    /// The most visible symbol with exactly this name, or null.
    [[nodiscard]] const Symbol* find(std::string_view name) const;

    /// Analyses one of `symbols()`, and remembers what it learns of the functions that it calls.
    /// Forwarders and import thunks are followed into DLLs that lie in the same folder.
    [[nodiscard]] Evidence evidence(const Symbol& symbol) const;
    /// `ret 8`: the instruction at an address that the symbol's evidence gave.
    [[nodiscard]] std::string instruction_at(const Symbol& symbol, std::uint64_t address) const;

    struct Contents;

private:
    explicit Binary(std::unique_ptr<Contents> contents);

    std::unique_ptr<Contents> contents_;
};

}  // namespace convoke

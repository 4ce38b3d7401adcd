#pragma once

#include <llvm/Object/ObjectFile.h>

#include "binary/binary.hpp"
#include "binary/image.hpp"

namespace convoke::binary {

inline constexpr std::string_view holds_intermediate_code =
    "holds a compiler's intermediate code, not machine code. Build it without link-time optimisation, or give the "
    "linked file.";

/// Something wrong in a file. Whoever knows the file's name turns it into a BinaryError.
struct Malformed : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void check(llvm::Error error) {
    if (error) throw Malformed(llvm::toString(std::move(error)));
}

template <typename Result>
Result checked(llvm::Expected<Result> result) {
    check(result.takeError());
    return std::forward<Result>(*result);
}

/// What a relocation in an object asks for. `S` is its symbol, `A` its addend and `P` its place.
struct Fixup {
    enum class Kind : std::uint8_t {
        /// It does not bear on where code jumps.
        ignored,
        /// S + A.
        absolute,
        /// S + A - P.
        relative,
        /// The same two, with the address of a pointer to S for S.
        absolute_slot,
        relative_slot,
        /// An Arm instruction refers to S + A.
        operand,
    };

    Kind kind = Kind::ignored;
    std::uint8_t size = 4;
    /// Beside the addend that the bytes themselves hold.
    std::int64_t addend = 0;
};

/// Reads an ELF, COFF or Mach-O file. What the formats share is here; each has a subclass.
class ObjectReader {
public:
    /// `name` is for messages.
    ObjectReader(std::unique_ptr<llvm::object::ObjectFile> object, std::string name);
    virtual ~ObjectReader() = default;

    /// Adds the member and its symbols. Throws Malformed.
    virtual void describe(Binary::Contents& file, Member& member) = 0;

    /// The larger parts are read when they are first needed. These throw BinaryError.
    Image image(const Target& target);
    std::optional<Declaration> debug_declaration(const Symbol& symbol, const Target& target);

    /// Where a section lies: in an object, after the one before it.
    [[nodiscard]] std::uint64_t address_of_section(std::uint64_t index) const {
        return index < section_addresses_.size() ? section_addresses_[index] : 0;
    }
    [[nodiscard]] const llvm::object::ObjectFile& object() const { return *object_; }

protected:
    [[nodiscard]] virtual bool is_loaded(const llvm::object::SectionRef& section) const {
        return !section.isDebugSection();
    }
    [[nodiscard]] virtual Fixup fixup_of(const llvm::object::RelocationRef& relocation) const = 0;
    /// Adds what only this format knows: imports, and where functions lie.
    virtual void complete(Image& image) const = 0;

    /// Nothing for an undefined or absolute symbol. Thumb code has an odd address.
    [[nodiscard]] virtual std::optional<std::uint64_t> address_of(const llvm::object::SymbolRef& symbol) const;
    /// From what LLVM says of a symbol in any format. Nothing for those that name no code or data.
    [[nodiscard]] std::optional<Symbol> symbol_of(const llvm::object::SymbolRef& symbol) const;
    [[nodiscard]] std::optional<llvm::object::SectionRef> section_named(llvm::StringRef name) const;
    void add_symbol(Binary::Contents& file, Symbol symbol);
    /// Sets the member's processor, and its target to the one with this name, if there is one.
    void set_target(Member& member, std::string_view target) const;

    /// Where the symbols say that functions lie.
    std::vector<Extent> extents_;

private:
    void relocate(Image& image) const;

    std::unique_ptr<llvm::object::ObjectFile> object_;
    std::string name_;
    std::vector<std::uint64_t> section_addresses_;
    /// The addresses of functions without a size, and whether each is exported.
    std::vector<std::pair<std::uint64_t, bool>> unsized_;
    std::uint64_t end_address_ = 0;
    std::shared_ptr<class DebugInfo> debug_info_;
};

std::unique_ptr<ObjectReader> make_elf_reader(std::unique_ptr<llvm::object::ObjectFile> object, std::string name);
std::unique_ptr<ObjectReader> make_coff_reader(std::unique_ptr<llvm::object::ObjectFile> object, std::string name);
std::unique_ptr<ObjectReader> make_mach_o_reader(std::unique_ptr<llvm::object::ObjectFile> object, std::string name);

/// Adds one of the short members that Microsoft's import libraries consist of.
void add_short_import(Binary::Contents& file, Member& member, llvm::MemoryBufferRef bytes);

/// Runs `read`, and turns what it finds wrong into a BinaryError that names the file. That includes
/// the faults on which LLVM would otherwise end the process.
void guard(const std::string& name, llvm::function_ref<void()> read);

}  // namespace convoke::binary

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/ARMAttributeParser.h>
#include <llvm/Support/ARMBuildAttributes.h>
#include <llvm/Support/DataExtractor.h>

#include <set>

#include "binary/contents.hpp"

namespace convoke::binary {
namespace {

using namespace llvm::ELF;
using llvm::object::ELFObjectFileBase;
using llvm::object::ELFRelocationRef;
using llvm::object::ELFSectionRef;
using llvm::object::ELFSymbolRef;
using llvm::object::SectionRef;

Fixup fixup_for(std::uint16_t machine, std::uint64_t type) {
    using enum Fixup::Kind;
    const auto is = [&](std::uint16_t wanted, std::initializer_list<std::uint64_t> types) {
        return machine == wanted && llvm::is_contained(types, type);
    };
    if (is(EM_386, {R_386_32, R_386_GOTOFF}) || is(EM_X86_64, {R_X86_64_32, R_X86_64_32S}) || is(EM_ARM, {R_ARM_ABS32}))
        return {absolute};
    if (is(EM_X86_64, {R_X86_64_64}) || is(EM_AARCH64, {R_AARCH64_ABS64})) return {absolute, 8};
    if (is(EM_386, {R_386_PC32, R_386_PLT32, R_386_GOTPC}) || is(EM_X86_64, {R_X86_64_PC32, R_X86_64_PLT32}) ||
        is(EM_ARM, {R_ARM_REL32}) || is(EM_AARCH64, {R_AARCH64_PREL32})) {
        return {relative};
    }
    if (is(EM_386, {R_386_GOT32, R_386_GOT32X})) return {absolute_slot};
    if (is(EM_X86_64, {R_X86_64_GOTPCREL, R_X86_64_GOTPCRELX, R_X86_64_REX_GOTPCRELX})) return {relative_slot};
    if (is(EM_ARM,
           {R_ARM_CALL, R_ARM_JUMP24, R_ARM_PC24, R_ARM_PLT32, R_ARM_THM_CALL, R_ARM_THM_JUMP24, R_ARM_THM_JUMP19}) ||
        is(EM_AARCH64, {R_AARCH64_CALL26, R_AARCH64_JUMP26, R_AARCH64_CONDBR19, R_AARCH64_TSTBR14,
                        R_AARCH64_ADR_PREL_LO21, R_AARCH64_ADR_PREL_PG_HI21, R_AARCH64_ADD_ABS_LO12_NC})) {
        return {operand};
    }
    return is(EM_ARM, {R_ARM_THM_JUMP11, R_ARM_THM_JUMP8}) ? Fixup{operand, 2} : Fixup{};
}

/// LLVM divides by the size of a relocation without looking at it.
template <typename Layout>
void check_relocations(const llvm::object::ObjectFile& object) {
    const auto* file = llvm::dyn_cast<llvm::object::ELFObjectFile<Layout>>(&object);
    if (file == nullptr) return;
    for (const auto& section : checked(file->getELFFile().sections())) {
        if (section.sh_type == SHT_REL) check(file->getELFFile().rels(section).takeError());
        if (section.sh_type == SHT_RELA) check(file->getELFFile().relas(section).takeError());
    }
}

class ElfReader final : public ObjectReader {
public:
    using ObjectReader::ObjectReader;

    void describe(Binary::Contents& file, Member& member) override {
        if (elf().sections().empty()) throw Malformed("it has no section headers, so its symbols cannot be found");
        check_relocations<llvm::object::ELF32LE>(object());
        check_relocations<llvm::object::ELF64LE>(object());
        set_target(member, target_name(member));
        member.other_system = other_system();
        // What Clang links also holds GCC's start-up code.
        const llvm::StringRef comment = contents_of(".comment");
        if (member.target && comment.contains("clang version")) member.target->compiler = Compiler::clang;
        file.knows_compiler |= comment.contains("clang version") || comment.contains("GCC:");
        const bool is_object = elf().isRelocatableObject();
        file.kind = is_object                    ? FileKind::object
                    : elf().getEType() == ET_DYN ? FileKind::shared_library
                                                 : FileKind::executable;
        const std::set<std::string_view> exported = add_dynamic_symbols(file);
        for (const ELFSymbolRef& entry : elf().symbols()) {
            std::optional<Symbol> symbol = elf_symbol(entry);
            if (!symbol) continue;
            if (symbol->name == "__gnu_lto_slim")
                throw BinaryError("'" + file.path + "' " + std::string(holds_intermediate_code));
            if (exported.contains(symbol->name)) continue;
            if (!is_object && symbol->visibility == Visibility::exported) symbol->visibility = Visibility::hidden;
            add_symbol(file, std::move(*symbol));
        }
        read_dynamic(file);
    }

private:
    [[nodiscard]] const ELFObjectFileBase& elf() const { return llvm::cast<ELFObjectFileBase>(object()); }

    [[nodiscard]] llvm::StringRef contents_of(llvm::StringRef name) const {
        const std::optional<SectionRef> section = section_named(name);
        return section && !section->isVirtual() ? checked(section->getContents()) : "";
    }

    std::string_view arm_target(Member& member) const {
        namespace tags = llvm::ARMBuildAttrs;
        llvm::ARMAttributeParser attributes;
        for (const ELFSectionRef section : elf().sections()) {
            if (section.getType() != SHT_ARM_ATTRIBUTES || section.getSize() < 2) continue;
            check(attributes.parse(llvm::arrayRefFromStringRef(checked(section.getContents())),
                                   llvm::endianness::little));
        }
        const unsigned flags = elf().getPlatformFlags();
        const std::optional<unsigned> arguments = attributes.getAttributeValue(tags::ABI_VFP_args);
        // Code that uses no floats, as hand-written code often says, links with both.
        const bool uses_floats = attributes.getAttributeValue(tags::ABI_FP_number_model).value_or(0) != 0;
        if (arguments == tags::HardFPAAPCS || (flags & EF_ARM_ABI_FLOAT_HARD) != 0) {
            member.float_abi = FloatAbi::hard;
        } else if ((arguments.value_or(0) == tags::BaseAAPCS && uses_floats) || (flags & EF_ARM_ABI_FLOAT_SOFT) != 0) {
            member.float_abi = FloatAbi::soft;
        }
        const bool is_hard = member.float_abi == FloatAbi::hard;
        if (attributes.getAttributeValue(tags::CPU_arch_profile) == tags::MicroControllerProfile) {
            return is_hard ? "thumbv7em-none-eabihf" : "thumbv7em-none-eabi";
        }
        return is_hard ? "arm-linux-gnueabihf" : "arm-linux-gnueabi";
    }

    /// Empty for Linux, whichever its C library, and for a file that names no system.
    [[nodiscard]] std::string other_system() const {
        // Numbers from 64 up depend on the processor, and name no system.
        const auto abi = static_cast<std::uint8_t>(elf().getData()[EI_OSABI]);
        if (abi != ELFOSABI_NONE && abi != ELFOSABI_GNU && abi < ELFOSABI_FIRST_ARCH) {
            return abi == ELFOSABI_FREEBSD   ? "FreeBSD"
                   : abi == ELFOSABI_NETBSD  ? "NetBSD"
                   : abi == ELFOSABI_OPENBSD ? "OpenBSD"
                   : abi == ELFOSABI_SOLARIS ? "Solaris"
                                             : "the system with OS/ABI number " + std::to_string(abi);
        }
        for (const ELFSectionRef section : elf().sections()) {
            if (section.getType() != SHT_NOTE) continue;
            const llvm::DataExtractor notes(checked(section.getContents()), elf().isLittleEndian(), 0);
            for (std::uint64_t at = 0; notes.isValidOffsetForDataOfSize(at, 12);) {
                const std::uint64_t owner_size = notes.getU32(&at);
                const std::uint64_t size = notes.getU32(&at);
                const bool is_abi_tag = notes.getU32(&at) == NT_GNU_ABI_TAG;
                const llvm::StringRef owner = notes.getData().substr(at, owner_size).rtrim('\0');
                if (llvm::is_contained({"Android", "FreeBSD", "NetBSD", "OpenBSD", "DragonFly", "Minix", "OHOS"},
                                       owner))
                    return owner.str();
                std::uint64_t content = at + llvm::alignTo(owner_size, 4);
                at = content + llvm::alignTo(size, 4);
                if (owner == "GNU" && is_abi_tag && notes.getU32(&content) != GNU_ABI_TAG_LINUX)
                    return "a GNU system other than Linux";
            }
        }
        // Only a linked file has Android's note, but its compiler signs objects.
        return contents_of(".comment").contains("Android (") ? "Android" : "";
    }

    std::string_view target_name(Member& member) const {
        const bool is_wide = elf().getBytesInAddress() == 8;
        const bool is_lp64d = (elf().getPlatformFlags() & EF_RISCV_FLOAT_ABI) == EF_RISCV_FLOAT_ABI_DOUBLE;
        switch (elf().getArch()) {
        case llvm::Triple::x86: return "i686-linux-gnu";
        case llvm::Triple::x86_64: return is_wide ? "x86_64-linux-gnu" : "";
        case llvm::Triple::arm: return arm_target(member);
        case llvm::Triple::aarch64: return is_wide ? "aarch64-linux-gnu" : "";
        case llvm::Triple::riscv64: return is_lp64d ? "riscv64-linux-gnu" : "";
        default: return "";
        }
    }

    std::optional<Symbol> elf_symbol(const ELFSymbolRef& entry) {
        std::optional<Symbol> symbol = symbol_of(entry);
        if (!symbol || symbol->visibility == Visibility::undefined) return symbol;
        const std::uint8_t type = entry.getELFType();
        symbol->is_resolver = type == STT_GNU_IFUNC;
        if (type == STT_NOTYPE && symbol->visibility == Visibility::local) return std::nullopt;
        if (type == STT_OBJECT) symbol->is_function = false;
        symbol->has_no_size = type == STT_FUNC && entry.getSize() == 0;
        if (symbol->is_function && entry.getSize() != 0)
            extents_.push_back({symbol->address, symbol->address + entry.getSize()});
        return symbol;
    }

    std::set<std::string_view> add_dynamic_symbols(Binary::Contents& file) {
        std::set<std::string_view> names;
        const std::vector<llvm::object::VersionEntry> versions = checked(elf().readDynsymVersions());
        // A name's default version comes first. An older one serves old programs alone: neither ld nor dlsym finds it.
        for (const bool wants_default : {true, false}) {
            std::size_t index = 0;
            for (const ELFSymbolRef& entry : elf().getDynamicSymbolIterators()) {
                const bool is_default =
                    index >= versions.size() || versions[index].IsVerDef || versions[index].Name.empty();
                ++index;
                std::optional<Symbol> symbol = is_default == wants_default ? elf_symbol(entry) : std::nullopt;
                if (symbol && !is_default && symbol->visibility == Visibility::exported)
                    symbol->visibility = Visibility::hidden;
                if (symbol && names.insert(checked(entry.getName())).second) add_symbol(file, std::move(*symbol));
            }
        }
        return names;
    }

    // LLVM's own accessor trusts the program headers, and reads past the end of a corrupt file.
    void read_dynamic(Binary::Contents& file) const {
        const llvm::StringRef strings = contents_of(".dynstr");
        const llvm::DataExtractor entries(contents_of(".dynamic"), elf().isLittleEndian(), elf().getBytesInAddress());
        for (std::uint64_t at = 0; entries.isValidOffsetForDataOfSize(at, 2 * entries.getAddressSize());) {
            const std::uint64_t tag = entries.getAddress(&at);
            const std::uint64_t value = entries.getAddress(&at);
            const auto text = [&] { return strings.substr(value).split('\0').first.str(); };
            if (tag == DT_NULL) break;
            if (tag == DT_NEEDED) file.needed.push_back(text());
            if (tag == DT_SONAME) file.library_name = text();
            if (tag == DT_FLAGS_1 && (value & DF_1_PIE) != 0) file.kind = FileKind::executable;
        }
    }

    [[nodiscard]] bool is_loaded(const SectionRef& section) const override {
        return (ELFSectionRef(section).getFlags() & SHF_ALLOC) != 0;
    }

    [[nodiscard]] Fixup fixup_of(const llvm::object::RelocationRef& relocation) const override {
        Fixup fixup = fixup_for(elf().getEMachine(), relocation.getType());
        if (elf().getBytesInAddress() == 8) fixup.addend = checked(ELFRelocationRef(relocation).getAddend());
        return fixup;
    }

    void add_slots(Image& image, const SectionRef& table) const {
        for (const llvm::object::RelocationRef& relocation : table.relocations()) {
            const llvm::object::symbol_iterator symbol = relocation.getSymbol();
            if (symbol == elf().symbol_end()) continue;
            // A pointer in the program's own data may change.
            llvm::SmallString<32> type;
            relocation.getTypeName(type);
            if (!type.ends_with("_SLOT") && !type.ends_with("_GLOB_DAT")) continue;
            const bool is_own = ELFSymbolRef(*symbol).getELFType() == STT_FUNC;
            image.slots[relocation.getOffset()] = {.name = checked(symbol->getName()).str(),
                                                   .address = is_own ? address_of(*symbol) : std::nullopt};
        }
    }

    void complete(Image& image) const override {
        if (elf().isRelocatableObject()) return;
        for (const ELFSectionRef section : elf().sections()) {
            const llvm::StringRef name = checked(section.getName());
            if (name == ".got.plt" || (name == ".got" && image.global_offset_table == 0))
                image.global_offset_table = section.getAddress();
            if (is_loaded(section) && (section.getType() == SHT_REL || section.getType() == SHT_RELA))
                add_slots(image, section);
            if (elf().getEMachine() != EM_ARM || section.getType() != SHT_ARM_EXIDX) continue;
            for (std::uint64_t at = section.getAddress(); at - section.getAddress() < section.getSize(); at += 8) {
                const std::optional<std::int64_t> offset = image.integer_at(at, 4, false);
                if (!offset) break;
                const auto distance =
                    static_cast<std::uint64_t>(llvm::SignExtend64<31>(static_cast<std::uint64_t>(*offset)));
                image.functions.push_back({.start = byte_address(at + distance, Architecture::arm32)});
            }
        }
    }
};

}  // namespace

std::unique_ptr<ObjectReader> make_elf_reader(std::unique_ptr<llvm::object::ObjectFile> object, std::string name) {
    return std::make_unique<ElfReader>(std::move(object), std::move(name));
}

}  // namespace convoke::binary

#include <llvm/Object/MachO.h>

#include <set>

#include "binary/contents.hpp"

namespace convoke::binary {
namespace {

using namespace llvm::MachO;
using llvm::object::MachOObjectFile;
using llvm::object::SectionRef;
using llvm::object::SymbolRef;

class MachOReader final : public ObjectReader {
public:
    using ObjectReader::ObjectReader;

    void describe(Binary::Contents& file, Member& member) override {
        const llvm::Triple::ArchType processor = mach_o().getArch();
        set_target(member, !mach_o().is64Bit()                  ? ""
                           : processor == llvm::Triple::x86_64  ? "x86_64-apple-macos"
                           : processor == llvm::Triple::aarch64 ? "arm64-apple-macos"
                                                                : "");
        member.other_system = other_system();
        const std::uint32_t type = mach_o().getHeader().filetype;
        file.kind = type == MH_OBJECT    ? FileKind::object
                    : type == MH_EXECUTE ? FileKind::executable
                                         : FileKind::shared_library;
        file.knows_compiler = true;
        std::set<std::string> names;
        for (const SymbolRef& entry : mach_o().symbols()) {
            std::optional<Symbol> symbol = symbol_of(entry);
            // The assembler's own labels start with `l`.
            if (!symbol || (symbol->visibility == Visibility::local && !symbol->name.starts_with('_'))) continue;
            if (symbol->visibility == Visibility::exported) names.insert(symbol->name);
            add_symbol(file, std::move(*symbol));
        }
        add_exports(file, names);
        for (const MachOObjectFile::LoadCommandInfo& command : mach_o().load_commands()) {
            const std::uint32_t kind = command.C.cmd;
            if (kind != LC_ID_DYLIB && kind != LC_LOAD_DYLIB && kind != LC_LOAD_WEAK_DYLIB && kind != LC_REEXPORT_DYLIB)
                continue;
            (kind == LC_ID_DYLIB ? file.library_name : file.needed.emplace_back()) =
                command.Ptr + mach_o().getDylibIDLoadCommand(command).dylib.name;
        }
    }

private:
    [[nodiscard]] const MachOObjectFile& mach_o() const { return llvm::cast<MachOObjectFile>(object()); }

    /// Empty for macOS, and for a file that names no system. One file may name two.
    [[nodiscard]] std::string other_system() const {
        std::string system;
        for (const MachOObjectFile::LoadCommandInfo& command : mach_o().load_commands()) {
            const std::uint32_t kind = command.C.cmd;
            const std::uint32_t platform = kind == LC_BUILD_VERSION
                                               ? mach_o().getBuildVersionLoadCommand(command).platform
                                           : kind == LC_VERSION_MIN_IPHONEOS ? std::uint32_t{PLATFORM_IOS}
                                           : kind == LC_VERSION_MIN_TVOS     ? std::uint32_t{PLATFORM_TVOS}
                                           : kind == LC_VERSION_MIN_WATCHOS  ? std::uint32_t{PLATFORM_WATCHOS}
                                                                             : std::uint32_t{PLATFORM_UNKNOWN};
            if (platform == PLATFORM_MACOS) return {};
            if (platform != PLATFORM_UNKNOWN) system = MachOObjectFile::getBuildPlatform(platform);
        }
        return system;
    }

    [[nodiscard]] std::uint64_t text_address() const {
        for (const MachOObjectFile::LoadCommandInfo& command : mach_o().load_commands()) {
            if (command.C.cmd != LC_SEGMENT_64) continue;
            const segment_command_64 segment = mach_o().getSegment64LoadCommand(command);
            if (segment.fileoff == 0 && segment.filesize != 0) return segment.vmaddr;
        }
        return 0;
    }

    /// The loader's own list, which stripping leaves alone.
    void add_exports(Binary::Contents& file, const std::set<std::string>& known) {
        const std::uint64_t base = text_address();
        llvm::Error error = llvm::Error::success();
        for (const llvm::object::ExportEntry& entry : mach_o().exports(error)) {
            Symbol symbol{.name = entry.name().str(), .address = base + entry.address()};
            if (known.contains(symbol.name)) continue;
            if ((entry.flags() & EXPORT_SYMBOL_FLAGS_REEXPORT) != 0) {
                symbol.forwarder = "a library that this one re-exports";
            } else {
                symbol.is_function = llvm::any_of(mach_o().sections(), [&](const SectionRef& section) {
                    return section.isText() && symbol.address - section.getAddress() < section.getSize();
                });
            }
            add_symbol(file, std::move(symbol));
        }
        check(std::move(error));
    }

    [[nodiscard]] Fixup fixup_of(const llvm::object::RelocationRef& relocation) const override {
        using enum Fixup::Kind;
        const std::uint64_t type = relocation.getType();
        if (mach_o().getArch() == llvm::Triple::aarch64) {
            return type == ARM64_RELOC_BRANCH26 || type == ARM64_RELOC_PAGE21 || type == ARM64_RELOC_PAGEOFF12
                       ? Fixup{operand}
                       : Fixup{};
        }
        if (type == X86_64_RELOC_BRANCH || type == X86_64_RELOC_SIGNED) return {relative, 4, -4};
        return type == X86_64_RELOC_GOT_LOAD || type == X86_64_RELOC_GOT ? Fixup{relative_slot, 4, -4} : Fixup{};
    }

    void add_slots(Image& image, const section_64& section) const {
        const dysymtab_command table = mach_o().getDysymtabLoadCommand();
        for (std::uint64_t i = 0; i < section.size / 8 && section.reserved1 + i < table.nindirectsyms; ++i) {
            const std::uint32_t index =
                mach_o().getIndirectSymbolTableEntry(table, static_cast<unsigned>(section.reserved1 + i));
            if (index >= mach_o().getSymtabLoadCommand().nsyms) continue;
            const SymbolRef symbol = *mach_o().getSymbolByIndex(index);
            image.slots[section.addr + 8 * i] = {.name = checked(symbol.getName()).str(),
                                                 .address = address_of(symbol)};
        }
    }

    void complete(Image& image) const override {
        for (const SectionRef& section : mach_o().sections()) {
            const section_64 header = mach_o().getSection64(section.getRawDataRefImpl());
            const std::uint32_t type = header.flags & SECTION_TYPE;
            if (type == S_LAZY_SYMBOL_POINTERS || type == S_NON_LAZY_SYMBOL_POINTERS) add_slots(image, header);
        }
        // Every function is listed. LLVM has added up the distances between them.
        const std::size_t first = image.functions.size();
        for (const std::uint64_t offset : mach_o().getFunctionStarts()) {
            const std::uint64_t start = text_address() + offset;
            if (image.functions.size() > first)
                image.functions.back().end = std::min(image.functions.back().end, start);
            image.functions.push_back({start, start + image.bytes_at(start).size()});
        }
    }
};

}  // namespace

std::unique_ptr<ObjectReader> make_mach_o_reader(std::unique_ptr<llvm::object::ObjectFile> object, std::string name) {
    return std::make_unique<MachOReader>(std::move(object), std::move(name));
}

}  // namespace convoke::binary

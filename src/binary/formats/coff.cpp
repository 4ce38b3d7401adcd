#include <llvm/Object/COFF.h>
#include <llvm/Object/COFFImportFile.h>

#include <set>

#include "binary/contents.hpp"
#include "symbols/name.hpp"

namespace convoke::binary {
namespace {

using namespace llvm::COFF;
using llvm::StringRef;
using llvm::object::COFFObjectFile;
using llvm::object::SectionRef;
using llvm::object::SymbolRef;
using llvm::support::endian::read16le;
using llvm::support::endian::read32le;

struct Platform {
    std::uint16_t machine;
    std::string_view processor;
    std::string_view microsoft;
    std::string_view mingw;
};

constexpr std::array platforms{
    Platform{IMAGE_FILE_MACHINE_I386, "x86-32", "i686-windows-msvc", "i686-windows-gnu"},
    Platform{IMAGE_FILE_MACHINE_AMD64, "x86-64", "x86_64-windows-msvc", "x86_64-windows-gnu"},
    Platform{IMAGE_FILE_MACHINE_ARM64, "aarch64", "aarch64-windows-msvc", "aarch64-windows-msvc"},
    // As it lies on disk, such a file shows its native half. The loader patches it for an emulated process.
    Platform{IMAGE_FILE_MACHINE_ARM64X, "aarch64", "aarch64-windows-msvc", "aarch64-windows-msvc"},
    // Its header says x86-64, but its code is AArch64's, in a convention of its own.
    Platform{IMAGE_FILE_MACHINE_ARM64EC, "Arm64EC", "", ""},
};

Platform platform_of(std::uint16_t machine) {
    const auto found = std::ranges::find(platforms, machine, &Platform::machine);
    return found != platforms.end() ? *found : Platform{machine, "another processor", "", ""};
}

class CoffReader final : public ObjectReader {
public:
    using ObjectReader::ObjectReader;

    void describe(Binary::Contents& file, Member& member) override {
        const std::size_t first = file.symbols.size();
        if (coff().isRelocatableObject()) {
            file.kind = FileKind::object;
        } else {
            file.kind =
                (coff().getCharacteristics() & IMAGE_FILE_DLL) != 0 ? FileKind::shared_library : FileKind::executable;
            check_image();
            add_exports(file);
            for (const auto& table : import_tables()) file.needed.push_back(string_at(table.NameRVA));
        }
        add_table_symbols(file);
        const std::optional<bool> is_mingw = toolchain(std::span(file.symbols).subspan(first));
        const Platform platform = platform_of(coff().getMachine());
        set_target(member, is_mingw == true ? platform.mingw : platform.microsoft);
        if (coff().getMachine() == IMAGE_FILE_MACHINE_ARM64EC) member.processor = platform.processor;
        file.knows_compiler |= is_mingw.has_value();
    }

private:
    [[nodiscard]] const COFFObjectFile& coff() const { return llvm::cast<COFFObjectFile>(object()); }

    /// LLVM hands out pointers to the tables of a PE file without checking where they end.
    [[nodiscard]] const char* table_at(std::uint32_t address, std::uint64_t size) const {
        std::uintptr_t pointer = 0;
        if (size == 0) return nullptr;
        check(coff().getRvaPtr(address, pointer));
        const std::uint64_t offset = pointer - reinterpret_cast<std::uintptr_t>(coff().getData().data());
        if (offset > coff().getData().size() || size > coff().getData().size() - offset)
            throw Malformed("a table reaches past the end of the file");
        return coff().getData().data() + offset;
    }

    /// Its address is 0 when the file lacks it.
    [[nodiscard]] llvm::object::data_directory directory(std::uint32_t index) const {
        const llvm::object::data_directory* found = coff().getDataDirectory(index);
        return found != nullptr ? *found : llvm::object::data_directory{};
    }

    void check_image() const {
        for (const SectionRef& section : coff().sections()) {
            const llvm::object::coff_section& header = *coff().getCOFFSection(section);
            if (std::uint64_t{header.PointerToRawData} + header.SizeOfRawData > coff().getData().size() &&
                header.PointerToRawData != 0) {
                throw Malformed("a section reaches past the end of the file");
            }
        }
    }

    [[nodiscard]] std::string string_at(std::uint32_t address) const {
        const char* start = table_at(address, 1);
        return {start, std::find(start, coff().getData().end(), '\0')};
    }

    [[nodiscard]] std::vector<llvm::object::coff_import_directory_table_entry> import_tables() const {
        std::vector<llvm::object::coff_import_directory_table_entry> tables;
        llvm::object::coff_import_directory_table_entry table{};
        for (std::uint32_t at = directory(IMPORT_TABLE).RelativeVirtualAddress; at != 0; at += sizeof table) {
            std::memcpy(&table, table_at(at, sizeof table), sizeof table);
            if (table.NameRVA == 0) break;
            tables.push_back(table);
        }
        return tables;
    }

    [[nodiscard]] bool is_code(std::uint64_t address) const {
        return llvm::any_of(coff().sections(), [&](const SectionRef& section) {
            const bool executes = (coff().getCOFFSection(section)->Characteristics & IMAGE_SCN_MEM_EXECUTE) != 0;
            return executes && address - address_of_section(section.getIndex()) < section.getSize();
        });
    }

    /// Where the linker has put constants among the code, Control Flow Guard's list tells the exported functions
    /// from them. Empty otherwise.
    template <typename Config>
    [[nodiscard]] std::set<std::uint32_t> guarded_functions() const {
        const std::uint32_t address = directory(LOAD_CONFIG_TABLE).RelativeVirtualAddress;
        if (address == 0 || !is_code(coff().getImageBase() + address)) return {};
        Config config{};
        constexpr std::size_t needed = offsetof(Config, GuardFlags) + 4;
        if (read32le(table_at(address, 4)) < needed) return {};
        std::memcpy(&config, table_at(address, needed), needed);
        const auto table = static_cast<std::uint32_t>(config.GuardCFFunctionTable - coff().getImageBase());
        const std::uint64_t count = static_cast<std::uint32_t>(config.GuardCFFunctionCount);
        const std::uint32_t stride = 4 + (config.GuardFlags >> 28);
        const char* entries = table_at(table, count * stride);
        std::set<std::uint32_t> functions;
        for (std::uint64_t i = 0; i < count; ++i) functions.insert(read32le(entries + i * stride));
        return functions;
    }

    // LLVM's entries search all names for each export, and give only one name of an export that has several.
    void add_exports(Binary::Contents& file) {
        const auto* table = coff().getExportTable();
        if (table == nullptr) return;
        if (table->NameRVA != 0) file.library_name = string_at(table->NameRVA);
        const char* addresses = table_at(table->ExportAddressTableRVA, 4ULL * table->AddressTableEntries);
        const char* texts = table_at(table->NamePointerRVA, 4ULL * table->NumberOfNamePointers);
        const char* indices = table_at(table->OrdinalTableRVA, 2ULL * table->NumberOfNamePointers);
        std::multimap<std::uint32_t, std::string> names;
        for (std::size_t i = 0; i < table->NumberOfNamePointers; ++i)
            names.emplace(read16le(indices + 2 * i), string_at(read32le(texts + 4 * i)));
        const llvm::object::data_directory own = directory(EXPORT_TABLE);
        const std::set<std::uint32_t> guarded = coff().is64()
                                                    ? guarded_functions<llvm::object::coff_load_configuration64>()
                                                    : guarded_functions<llvm::object::coff_load_configuration32>();
        for (std::uint32_t index = 0; index < table->AddressTableEntries; ++index) {
            const std::uint32_t address = read32le(addresses + 4ULL * index);
            if (address == 0) continue;
            Symbol symbol{.is_export_name = true,
                          .ordinal = table->OrdinalBase + index,
                          .address = coff().getImageBase() + address};
            if (address - own.RelativeVirtualAddress < own.Size) symbol.forwarder = string_at(address);
            symbol.is_function =
                !symbol.forwarder.empty() || (guarded.empty() ? is_code(symbol.address) : guarded.contains(address));
            if (!names.contains(index)) names.emplace(index, "#" + std::to_string(*symbol.ordinal));
            for (const auto& [same_index, name] : llvm::make_range(names.equal_range(index))) {
                symbol.name = name;
                add_symbol(file, symbol);
            }
        }
    }

    /// A weak symbol is undefined, and names another as its default.
    [[nodiscard]] std::optional<std::uint64_t> address_of(const SymbolRef& symbol) const override {
        const llvm::object::COFFSymbolRef entry = coff().getCOFFSymbol(symbol);
        if (!entry.isWeakExternal() || entry.getNumberOfAuxSymbols() == 0) return ObjectReader::address_of(symbol);
        const llvm::object::COFFSymbolRef fallback = checked(coff().getSymbol(entry.getWeakExternal()->TagIndex));
        if (fallback.getSectionNumber() <= 0) return std::nullopt;
        return address_of_section(static_cast<std::uint64_t>(fallback.getSectionNumber() - 1)) + fallback.getValue();
    }

    void add_table_symbols(Binary::Contents& file) {
        const bool is_object = coff().isRelocatableObject();
        const bool is_import = is_object && section_named(".idata$5");
        if (const auto name = is_object ? section_named(".idata$7") : std::nullopt;
            name && name->relocations().empty()) {
            file.library_name = checked(name->getContents()).split('\0').first.str();
        }
        for (const SymbolRef& entry : coff().symbols()) {
            std::optional<Symbol> symbol = symbol_of(entry);
            if (!symbol || symbol->name.starts_with('.')) continue;
            const llvm::object::COFFSymbolRef raw = coff().getCOFFSymbol(entry);
            // The others are labels.
            if (symbol->visibility == Visibility::local && symbol->is_function &&
                raw.getComplexType() != IMAGE_SYM_DTYPE_FUNCTION)
                continue;
            if (raw.isWeakExternal() && symbol->address != 0) symbol->is_function = is_code(symbol->address);
            if (!is_object && symbol->visibility == Visibility::exported) symbol->visibility = Visibility::hidden;
            if (is_import && symbol->visibility == Visibility::exported &&
                (symbol->is_function || symbol->name.starts_with("__imp_"))) {
                symbol->forwarder = "?";
            }
            add_symbol(file, std::move(*symbol));
        }
    }

    /// Whether MinGW built it, if anything tells.
    [[nodiscard]] std::optional<bool> toolchain(std::span<const Symbol> symbols) const {
        for (const Symbol& symbol : symbols) {
            if (const Scheme scheme = scheme_of(symbol.name); scheme != Scheme::c) return scheme == Scheme::itanium;
        }
        for (const StringRef name : {".eh_frame", ".eh_fram", ".rdata$zzz", ".idata$7", ".CRT"}) {
            if (section_named(name) && (name != ".CRT" || section_named(".edata"))) return true;
        }
        if (const auto directives = section_named(".drectve")) {
            const StringRef options = checked(directives->getContents()).ltrim();
            if (options.starts_with("/") || options.starts_with("-export")) return options.starts_with("-");
        }
        if (coff().isRelocatableObject()) return section_named(".debug$S") ? std::optional(false) : std::nullopt;
        // GNU ld calls itself version 2, and only Microsoft's linker writes a "Rich" header.
        const auto* narrow = coff().getPE32Header();
        const auto* wide = coff().getPE32PlusHeader();
        if (narrow != nullptr ? narrow->MajorLinkerVersion == 2 : wide != nullptr && wide->MajorLinkerVersion == 2)
            return true;
        return coff().getData().take_front(512).contains("Rich") ? std::optional(false) : std::nullopt;
    }

    [[nodiscard]] Fixup fixup_of(const llvm::object::RelocationRef& relocation) const override {
        using enum Fixup::Kind;
        const std::uint64_t type = relocation.getType();
        if (coff().getMachine() == IMAGE_FILE_MACHINE_I386) {
            return type == IMAGE_REL_I386_DIR32   ? Fixup{absolute}
                   : type == IMAGE_REL_I386_REL32 ? Fixup{relative, 4, -4}
                                                  : Fixup{};
        }
        if (coff().getMachine() == IMAGE_FILE_MACHINE_ARM64) {
            const bool is_operand = type == IMAGE_REL_ARM64_BRANCH26 || type == IMAGE_REL_ARM64_BRANCH19 ||
                                    type == IMAGE_REL_ARM64_BRANCH14;
            return is_operand ? Fixup{operand} : Fixup{};
        }
        if (type >= IMAGE_REL_AMD64_REL32 && type <= IMAGE_REL_AMD64_REL32_5) {
            return {relative, 4, -4 - static_cast<std::int64_t>(type - IMAGE_REL_AMD64_REL32)};
        }
        return type == IMAGE_REL_AMD64_ADDR64 ? Fixup{absolute, 8} : Fixup{};
    }

    /// The tables are read from the image, whose accessors know where the sections end.
    void add_imports(Image& image) const {
        const std::uint64_t base = coff().getImageBase();
        const unsigned word = image.target.pointer_size();
        for (const auto& table : import_tables()) {
            const std::string library = string_at(table.NameRVA);
            const std::uint64_t names =
                base + (table.ImportLookupTableRVA != 0 ? table.ImportLookupTableRVA : table.ImportAddressTableRVA);
            for (std::uint64_t at = 0;; at += word) {
                const std::int64_t name = image.integer_at(names + at, word, true).value_or(0);
                if (name == 0) break;
                image.slots[base + table.ImportAddressTableRVA + at] = {
                    .name = name < 0 ? "#" + std::to_string(name & 0xffff)
                                     : string_at(static_cast<std::uint32_t>(name + 2)),
                    .library = library};
            }
        }
    }

    /// The words of one of the file's directories.
    [[nodiscard]] std::vector<std::uint32_t> directory_words(const Image& image, std::uint32_t index) const {
        const auto [address, size] = directory(index);
        const std::span<const std::uint8_t> bytes = image.bytes_at(coff().getImageBase() + address);
        std::vector<std::uint32_t> words(std::min<std::size_t>(bytes.size(), size) / 4);
        for (std::size_t i = 0; i < words.size(); ++i) words[i] = read32le(&bytes[4 * i]);
        return words;
    }

    void add_unwind_entries(Image& image) const {
        const std::uint64_t base = coff().getImageBase();
        const std::vector<std::uint32_t> words = directory_words(image, EXCEPTION_TABLE);
        const std::size_t stride = image.target.architecture == Architecture::x86_64 ? 3 : 2;
        constexpr std::int64_t chained = 4 << 3;
        for (std::size_t i = 0; i + stride <= words.size(); i += stride) {
            if (stride == 2) {
                image.functions.push_back({.start = base + words[i]});
            } else if ((image.integer_at(base + words[i + 2], 1, false).value_or(0) & chained) == 0) {
                image.functions.push_back({base + words[i], base + words[i + 1]});
            } else if (!image.functions.empty() && image.functions.back().end == base + words[i]) {
                // A later part of the same function.
                image.functions.back().end = base + words[i + 1];
            }
        }
    }

    /// Every absolute address in a DLL is listed, so that the loader can move it.
    void add_code_pointers(Image& image) const {
        const std::vector<std::uint32_t> words = directory_words(image, BASE_RELOCATION_TABLE);
        for (std::size_t block = 0; block + 2 <= words.size() && words[block + 1] >= 8; block += words[block + 1] / 4) {
            for (std::size_t i = block + 2; i < std::min<std::size_t>(block + words[block + 1] / 4, words.size());
                 ++i) {
                for (const std::uint32_t entry : {words[i] & 0xffff, words[i] >> 16}) {
                    if (entry >> 12 != IMAGE_REL_BASED_HIGHLOW) continue;
                    const auto pointer = static_cast<std::uint64_t>(
                        image.integer_at(coff().getImageBase() + words[block] + (entry & 0xfff), 4, false).value_or(0));
                    if (pointer % 16 == 0 && image.is_code(pointer)) image.likely_starts.push_back(pointer);
                }
            }
        }
    }

    void complete(Image& image) const override {
        if (coff().isRelocatableObject()) return;
        add_imports(image);
        if (image.target.architecture == Architecture::x86_32) {
            add_code_pointers(image);
        } else {
            add_unwind_entries(image);
        }
    }
};

}  // namespace

std::unique_ptr<ObjectReader> make_coff_reader(std::unique_ptr<llvm::object::ObjectFile> object, std::string name) {
    return std::make_unique<CoffReader>(std::move(object), std::move(name));
}

void add_short_import(Binary::Contents& file, Member& member, llvm::MemoryBufferRef bytes) {
    if (bytes.getBufferSize() < sizeof(llvm::object::coff_import_header))
        throw Malformed("an import entry is cut short");
    const llvm::object::COFFImportFile entry(bytes);
    const llvm::object::coff_import_header& header = *entry.getCOFFImportHeader();
    const auto [name, rest] = bytes.getBuffer().drop_front(sizeof header).split('\0');
    const Platform platform = platform_of(header.Machine);
    member.processor = platform.processor;
    if (const Target* target = find_target(platform.microsoft)) member.target = *target;
    file.format = FileFormat::coff;
    file.library_name = rest.split('\0').first.str();
    file.knows_compiler |= name.starts_with("?");

    Symbol symbol{.name = "__imp_" + name.str(),
                  .is_function = false,
                  .forwarder = file.library_name.empty() ? "?" : file.library_name,
                  .member = static_cast<std::uint32_t>(file.members.size())};
    if (header.getNameType() == IMPORT_ORDINAL) symbol.ordinal = header.OrdinalHint;
    file.symbols.push_back(symbol);
    if (header.getType() == IMPORT_DATA) return;
    symbol.name = name.str();
    symbol.is_function = header.getType() == IMPORT_CODE;
    file.symbols.push_back(symbol);
}

}  // namespace convoke::binary

#include "binary/formats/object.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ErrorHandling.h>

#include "binary/contents.hpp"
#include "symbols/name.hpp"

namespace convoke::binary {
namespace {

using llvm::object::SectionRef;
using llvm::object::SymbolRef;

/// Above any displacement within a struct, so that an object's addresses stand out.
constexpr std::uint64_t object_origin = 0x10000;

void add_to_bytes(std::span<std::uint8_t> bytes, std::uint64_t amount) {
    for (std::uint8_t& byte : bytes) {
        amount += byte;
        byte = static_cast<std::uint8_t>(amount);
        amount >>= 8;
    }
}

/// A linker may put constants in one section with the code, and then only a C++ name tells.
bool names_data(llvm::StringRef name) {
    // Tables, type descriptions and guard variables.
    if (name.consume_front("_Z") || name.consume_front("__Z"))
        return llvm::is_contained({"TV", "TT", "TI", "TS", "TC", "GV"}, name.take_front(2));
    // The name of nearly every function ends so, and that of no variable.
    if (!name.starts_with('?') || name.ends_with('Z')) return false;
    const std::optional<SymbolName> demangled = demangle(name);
    return demangled && demangled->kind == SymbolKind::data;
}

}  // namespace

void guard(const std::string& name, llvm::function_ref<void()> read) {
    const llvm::ScopedFatalErrorHandler handler([](void*, const char* reason, bool) { throw Malformed(reason); });
    try {
        read();
    } catch (const Malformed& fault) {
        throw BinaryError("'" + name + "' is truncated or corrupt: " +
                          llvm::StringRef(fault.what()).rtrim(".\n").str() + ". Copy or build it again.");
    }
}

ObjectReader::ObjectReader(std::unique_ptr<llvm::object::ObjectFile> object, std::string name)
    : object_(std::move(object)), name_(std::move(name)) {
    // A Mach-O object's sections already lie side by side, and its code relies on that.
    const bool needs_layout = object_->isRelocatableObject() && !object_->isMachO();
    end_address_ = object_origin;
    for (const SectionRef& section : object_->sections()) {
        // A cut shows here, even if what is asked for lies before it.
        const std::uint64_t size = section.isVirtual() || section.isBSS() ? 0 : checked(section.getContents()).size();
        const std::uint64_t address = needs_layout ? end_address_ : section.getAddress();
        section_addresses_.resize(std::max<std::size_t>(section_addresses_.size(), section.getIndex() + 1));
        section_addresses_[section.getIndex()] = address;
        // The gap keeps one section's end from being the next one's start.
        end_address_ = std::max(end_address_, llvm::alignTo(address + size + 1, 16));
    }
}

std::optional<SectionRef> ObjectReader::section_named(llvm::StringRef name) const {
    const auto found =
        llvm::find_if(object_->sections(), [&](const SectionRef& any) { return checked(any.getName()) == name; });
    return found != object_->section_end() ? std::optional(*found) : std::nullopt;
}

std::optional<std::uint64_t> ObjectReader::address_of(const SymbolRef& symbol) const {
    const llvm::object::section_iterator section = checked(symbol.getSection());
    if (section == object_->section_end()) return std::nullopt;
    const bool is_thumb = (checked(symbol.getFlags()) & SymbolRef::SF_Thumb) != 0;
    return (checked(symbol.getAddress()) - section->getAddress() + address_of_section(section->getIndex())) |
           (is_thumb ? 1 : 0);
}

std::optional<Symbol> ObjectReader::symbol_of(const SymbolRef& symbol) const {
    const std::uint32_t flags = checked(symbol.getFlags());
    const auto has = [&](std::uint32_t flag) { return (flags & flag) != 0; };
    if (has(SymbolRef::SF_FormatSpecific) || has(SymbolRef::SF_Absolute)) return std::nullopt;
    Symbol result{.name = checked(symbol.getName()).str()};
    if (result.name.empty()) return std::nullopt;
    if (has(SymbolRef::SF_Undefined)) {
        result.visibility = Visibility::undefined;
        return result;
    }
    const bool is_hidden = has(SymbolRef::SF_Hidden) && !object_->isRelocatableObject();
    result.visibility = !has(SymbolRef::SF_Global) ? Visibility::local
                        : is_hidden                ? Visibility::hidden
                                                   : Visibility::exported;
    const llvm::object::section_iterator section = checked(symbol.getSection());
    result.is_function = section != object_->section_end() && section->isText();
    result.is_thumb = has(SymbolRef::SF_Thumb);
    result.address = address_of(symbol).value_or(0) & ~std::uint64_t{result.is_thumb ? 1U : 0U};
    return result;
}

void ObjectReader::add_symbol(Binary::Contents& file, Symbol symbol) {
    symbol.member = static_cast<std::uint32_t>(file.members.size());
    const bool is_defined = symbol.visibility != Visibility::undefined;
    if (symbol.is_function && is_defined && names_data(symbol.name)) symbol.is_function = false;
    if (symbol.is_function && is_defined && symbol.forwarder.empty()) {
        extents_.push_back({.start = symbol.address});
        if (symbol.has_no_size) unsized_.emplace_back(symbol.address, symbol.visibility == Visibility::exported);
    }
    file.symbols.push_back(std::move(symbol));
}

void ObjectReader::set_target(Member& member, std::string_view target) const {
    const llvm::Triple::ArchType processor = object_->getArch();
    member.processor = processor == llvm::Triple::x86      ? "x86-32"
                       : processor == llvm::Triple::x86_64 ? "x86-64"
                       : processor == llvm::Triple::thumb  ? "arm"
                                                           : llvm::Triple::getArchTypeName(processor).str();
    if (const Target* known = find_target(target)) member.target = *known;
}

void ObjectReader::relocate(Image& image) const {
    std::uint64_t next_address = end_address_;
    std::map<llvm::StringRef, std::uint64_t> externals;
    std::map<std::uint64_t, std::uint64_t> slots;
    const auto address_for = [&](const SymbolRef& symbol, bool wants_slot) {
        const llvm::StringRef name = checked(symbol.getName());
        const std::optional<std::uint64_t> defined = address_of(symbol);
        std::uint64_t address = defined.value_or(0);
        if (!defined) {
            const auto [external, is_new] = externals.try_emplace(name, next_address += 16);
            address = external->second;
            const bool is_slot = name.starts_with("__imp_");
            if (is_new)
                (is_slot ? image.slots : image.externals)[address] = {.name = name.substr(is_slot ? 6 : 0).str()};
        }
        if (!wants_slot) return address;
        const auto [slot, is_new] = slots.try_emplace(address, next_address += 16);
        if (is_new) image.slots[slot->second] = {.name = name.str(), .address = defined};
        return slot->second;
    };

    for (const SectionRef& table : object_->sections()) {
        if (table.relocations().empty()) continue;
        const llvm::object::section_iterator patched = checked(table.getRelocatedSection());
        if (patched == object_->section_end() || !is_loaded(*patched)) continue;
        const std::uint64_t start = address_of_section(patched->getIndex());
        const auto section = std::ranges::lower_bound(image.sections, start, {}, &Section::address);
        if (section == image.sections.end() || section->address != start) continue;
        std::vector<std::uint8_t>& bytes = image.relocated.emplace_back(section->bytes.begin(), section->bytes.end());
        section->bytes = bytes;
        for (const llvm::object::RelocationRef& relocation : table.relocations()) {
            using enum Fixup::Kind;
            const Fixup fixup = fixup_of(relocation);
            const std::uint64_t offset = relocation.getOffset();
            if (fixup.kind == ignored || offset > bytes.size() || bytes.size() - offset < fixup.size) continue;
            const llvm::object::symbol_iterator symbol = relocation.getSymbol();
            if (symbol == object_->symbol_end()) continue;
            const std::uint64_t place = section->address + offset;
            // The global offset table lies at 0.
            const bool is_table = checked(symbol->getName()) == "_GLOBAL_OFFSET_TABLE_";
            const std::uint64_t value =
                (is_table ? 0 : address_for(*symbol, fixup.kind == absolute_slot || fixup.kind == relative_slot)) +
                static_cast<std::uint64_t>(fixup.addend);
            if (fixup.kind == operand) {
                image.operands[place] = value;
            } else {
                add_to_bytes(std::span(bytes).subspan(offset, fixup.size),
                             fixup.kind == relative || fixup.kind == relative_slot ? value - place : value);
            }
        }
    }
}

Image ObjectReader::image(const Target& target) {
    std::unordered_set<std::uint64_t> sized;
    for (const Extent& extent : extents_) {
        if (extent.end != 0 && !unsized_.empty()) sized.insert(extent.start);
    }
    Image image{.target = target, .functions = std::move(extents_)};
    guard(name_, [&] {
        std::vector<Section> frames;
        for (const SectionRef& section : object_->sections()) {
            if (!is_loaded(section) || section.isVirtual() || section.isBSS()) continue;
            const llvm::StringRef name = checked(section.getName());
            const llvm::ArrayRef<std::uint8_t> bytes = llvm::arrayRefFromStringRef(checked(section.getContents()));
            if (bytes.empty()) continue;
            const bool is_plt = name.starts_with(".plt") || name == ".iplt" || name == "__stubs";
            image.sections.push_back({address_of_section(section.getIndex()), bytes, section.isText(), is_plt});
            if (name.starts_with(".eh_fram") && !name.ends_with("_hdr")) frames.push_back(image.sections.back());
        }
        std::ranges::sort(image.sections, {}, &Section::address);
        if (object_->isRelocatableObject()) {
            relocate(image);
        } else {
            for (const Section& section : frames) add_unwind_extents(image, section);
        }
        complete(image);
    });
    image.finish();
    for (const auto& [address, is_exported] : unsized_) {
        // A compiler's own helpers lack a size too, though they have an unwind entry.
        const Extent* other = image.extent_at(address);
        if (other != nullptr && other->start == address && (is_exported || sized.contains(address)))
            image.empty_functions.insert(address);
    }
    // Where every function has a symbol, each reaches to the next.
    for (std::size_t i = 0; i < image.functions.size() && object_->isRelocatableObject(); ++i) {
        Extent& function = image.functions[i];
        if (function.end != 0) continue;
        function.end = function.start + image.bytes_at(function.start).size();
        if (i + 1 < image.functions.size()) function.end = std::min(function.end, image.functions[i + 1].start);
    }
    return image;
}

}  // namespace convoke::binary

#include "import/dotnet/module.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/COFF.h>
#include <llvm/Support/MemoryBuffer.h>

#include "common/write_file.hpp"

namespace convoke::dotnet {
namespace {

/// Of nested classes, and of type forwarders.
constexpr int max_chain = 32;

Token enclosing_type(const Module& module, Token type) {
    if (type.table == Table::type_ref) {
        const Token scope = module.tables().link(type, column::type_ref::scope);
        return scope.table == Table::type_ref ? scope : Token{};
    }
    const Token nesting = module.detail(Table::nested_class, type);
    return nesting ? module.tables().link(nesting, column::nested_class::enclosing) : Token{};
}

Token outermost_type(const Module& module, Token type) {
    for (int depth = 0; depth < max_chain; ++depth) {
        const Token outer = enclosing_type(module, type);
        if (!outer) return type;
        type = outer;
    }
    throw Malformed("classes are nested in a circle");
}

std::string qualified(std::string_view name_space, std::string_view name) {
    return std::string(name_space).append(name_space.empty() ? "" : ".").append(name);
}

std::string_view bytes_at(const llvm::object::COFFObjectFile& image, std::uint32_t address, std::uint32_t size) {
    // LLVM holds the range against its section, but not the section against the file.
    for (const llvm::object::SectionRef& reference : image.sections()) {
        const llvm::object::coff_section& section = *image.getCOFFSection(reference);
        if (address < section.VirtualAddress || address - section.VirtualAddress >= section.SizeOfRawData) continue;
        const std::uint64_t offset = std::uint64_t{section.PointerToRawData} + (address - section.VirtualAddress);
        if (offset + size > image.getData().size()) throw Malformed("the file ends inside its metadata");
        return image.getData().substr(offset, size);
    }
    throw Malformed("the CLI header or the metadata lies in no section");
}

}  // namespace

Module::Module(std::string_view metadata, std::shared_ptr<const void> owner)
    : owner_(std::move(owner)), tables_(metadata) {
    constexpr auto parent_columns = std::to_array<std::pair<Table, std::size_t>>({
        {Table::constant, column::constant::parent},
        {Table::field_marshal, column::field_marshal::parent},
        {Table::class_layout, column::class_layout::parent},
        {Table::field_layout, column::field_layout::parent},
        {Table::nested_class, column::nested_class::nested},
        {Table::impl_map, column::impl_map::member},
    });
    for (const auto& [table, parent] : parent_columns) {
        for (Token row{table, 1}; row.row <= tables_.rows(table); ++row.row) {
            details_[{table, tables_.link(row, parent)}] = row;
        }
    }
    for (Token row{Table::custom_attribute, 1}; row.row <= tables_.rows(row.table); ++row.row) {
        const Token constructor = tables_.link(row, column::custom_attribute::constructor);
        const Token type = constructor.table == Table::member_ref
                               ? tables_.link(constructor, column::member_ref::parent)
                               : tables_.owner(constructor, Table::type_def, column::type_def::methods);
        if (type.table != Table::type_def && type.table != Table::type_ref) continue;
        const Token parent = tables_.link(row, column::custom_attribute::parent);
        attributes_[{parent, tables_.string(type, column::type_def::name)}] = row;
    }
}

std::string Module::full_name(Token type) const {
    static_assert(int{column::type_def::name} == column::type_ref::name &&
                  int{column::type_def::name_space} == column::type_ref::name_space);
    if (type.table != Table::type_def && type.table != Table::type_ref) throw Malformed("a class has no name");
    const Token outermost = outermost_type(*this, type);
    std::string name(tables_.string(type, column::type_def::name));
    while (type != outermost) {
        type = enclosing_type(*this, type);
        name = qualified(tables_.string(type, column::type_def::name), name);
    }
    return qualified(tables_.string(outermost, column::type_def::name_space), name);
}

Token Module::find_type(const std::string& full_name) const {
    if (types_.empty()) {
        for (Token row{Table::type_def, 1}; row.row <= tables_.rows(row.table); ++row.row) {
            types_.emplace(this->full_name(row), row);
        }
        for (Token row{Table::exported_type, 1}; row.row <= tables_.rows(row.table); ++row.row) {
            types_.emplace(qualified(tables_.string(row, column::exported_type::name_space),
                                     tables_.string(row, column::exported_type::name)),
                           row);
        }
    }
    const auto found = types_.find(full_name);
    return found == types_.end() ? Token{} : found->second;
}

Token Module::detail(Table table, Token parent) const {
    const auto found = details_.find({table, parent});
    return found == details_.end() ? Token{} : found->second;
}

std::optional<Cursor> Module::attribute(Token parent, std::string_view name) const {
    const auto found = attributes_.find({parent, name});
    if (found == attributes_.end()) return std::nullopt;
    Cursor arguments(tables_.blob(found->second, column::custom_attribute::value));
    if (!arguments.at_end()) arguments.take(2);
    return arguments;
}

bool Module::references(std::string_view assembly) const {
    for (Token row{Table::assembly_ref, 1}; row.row <= tables_.rows(row.table); ++row.row) {
        if (tables_.string(row, column::assembly_ref::name) == assembly) return true;
    }
    return false;
}

Definition References::resolve(const Module& module, Token type) {
    if (type.table == Table::type_def) return {&module, type};
    const std::string name = module.full_name(type);
    const Token outermost = outermost_type(module, type);
    const Module* current = &module;
    Token scope = module.tables().link(outermost, column::type_ref::scope);
    for (int hop = 0; hop < max_chain; ++hop) {
        if (scope.table == Table::assembly_ref) {
            current = load(current->tables().string(scope, column::assembly_ref::name));
        } else if (scope.table != Table::module) {
            break;
        }
        if (current == nullptr) break;
        if (const Token found = current->find_type(name); found.table == Table::type_def) return {current, found};
        const Token forwarder = current->find_type(module.full_name(outermost));
        if (forwarder.table != Table::exported_type) break;
        scope = current->tables().link(forwarder, column::exported_type::implementation);
    }
    return {};
}

const Module* References::load(std::string_view assembly) {
    const auto [entry, is_new] = modules_.try_emplace(std::string(assembly));
    // The name comes from the file, and must not lead out of the folders that the user gave.
    if (!is_new || assembly.find('/') != assembly.npos) return entry->second.get();
    for (const std::filesystem::path& place : places_) {
        for (const char* extension : {".dll", ".exe"}) {
            const std::string file = entry->first + extension;
            try {
                entry->second = open_module(place.filename() == file ? place : place / file);
            } catch (const Malformed& fault) {
                throw Malformed(std::string("in ").append(file).append(", which it refers to, ").append(fault.what()));
            }
            if (entry->second != nullptr) return entry->second.get();
        }
    }
    return nullptr;
}

std::optional<std::string_view> find_metadata(std::string_view file) {
    if (!file.starts_with("MZ") || file.find('\0') == file.npos) return std::nullopt;
    // LLVM's reader follows the offset of the PE header without checking it.
    if (llvm::identify_magic(file) != llvm::file_magic::pecoff_executable) throw Malformed("it has no PE header");
    auto image = llvm::object::COFFObjectFile::create(llvm::MemoryBufferRef(file, ""));
    if (!image) throw Malformed(llvm::toString(image.takeError()));
    const llvm::object::data_directory* entry = (*image)->getDataDirectory(llvm::COFF::CLR_RUNTIME_HEADER);
    if (entry == nullptr || entry->RelativeVirtualAddress == 0) return std::nullopt;

    // II.25.3.3: a size and a version, then where the metadata is.
    Cursor header(bytes_at(**image, entry->RelativeVirtualAddress, 16));
    header.take(8);
    const std::uint32_t address = header.u32();
    return bytes_at(**image, address, header.u32());
}

std::unique_ptr<Module> open_module(const std::filesystem::path& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
    note_file_read(path);
    auto file = llvm::MemoryBuffer::getFile(path.string(), false, false);
    if (!file) return nullptr;
    const std::optional<std::string_view> metadata = find_metadata((*file)->getBuffer());
    return metadata ? std::make_unique<Module>(*metadata, std::shared_ptr(std::move(*file))) : nullptr;
}

}  // namespace convoke::dotnet

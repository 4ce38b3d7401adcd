#include <fmt/format.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/MachOUniversal.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <set>

#include "binary/contents.hpp"
#include "common/write_file.hpp"

namespace convoke {
namespace binary {
namespace {

using llvm::file_magic;

struct Storage {
    std::unique_ptr<llvm::MemoryBuffer> bytes{};
    /// A thin archive owns the files that it names.
    std::vector<std::unique_ptr<llvm::object::Archive>> archives{};
};

bool is_object(file_magic magic) {
    using enum file_magic::Impl;
    return llvm::is_contained(
        {elf, elf_relocatable, elf_executable, elf_shared_object, macho_object, macho_executable,
         macho_dynamically_linked_shared_lib, macho_dynamic_linker, macho_bundle, coff_object, pecoff_executable},
        magic);
}

/// Says what a file is instead, and what to give in its place.
std::string what_else(llvm::StringRef bytes) {
    const file_magic magic = llvm::identify_magic(bytes);
    if (bytes.empty()) return "is empty. Copy or build it again.";
    if (magic == file_magic::bitcode || magic == file_magic::coff_cl_gl_object)
        return std::string(holds_intermediate_code);
    if (magic == file_magic::tapi_file) return "is a text stub, which has no code. Give the library itself.";
    if (bytes.starts_with("MZ") || bytes.starts_with("\177ELF"))
        return "is truncated or corrupt: its header is incomplete. Copy or build it again.";
    const llvm::StringRef start = bytes.take_front(4096);
    if ((start.contains("GROUP") || start.contains("INPUT")) && !start.contains('\0') && start.contains('('))
        return "is a linker script, not a library. Give one of the files that it names.";
    return "is not an ELF, PE/COFF or Mach-O file, nor an archive of them. Give a library, a program or an object "
           "file.";
}

void add_object(Binary::Contents& file, llvm::MemoryBufferRef bytes, const std::string& member_name) {
    const std::string name = member_name.empty() ? file.path : fmt::format("{}({})", file.path, member_name);
    std::unique_ptr<llvm::object::ObjectFile> object = checked(llvm::object::ObjectFile::createObjectFile(bytes));
    file.format = object->isELF() ? FileFormat::elf : object->isCOFF() ? FileFormat::coff : FileFormat::mach_o;
    const auto make = object->isELF() ? make_elf_reader : object->isCOFF() ? make_coff_reader : make_mach_o_reader;
    std::unique_ptr<ObjectReader> reader = make(std::move(object), name);
    Member member{.name = member_name};
    reader->describe(file, member);
    file.members.push_back(std::move(member));
    file.readers.push_back(std::move(reader));
}

void add_archive(Binary::Contents& file, llvm::MemoryBufferRef bytes, Storage& storage) {
    const llvm::object::Archive& archive =
        *storage.archives.emplace_back(checked(llvm::object::Archive::create(bytes)));
    std::vector<llvm::object::Archive::Child> children;
    llvm::Error error = llvm::Error::success();
    for (const llvm::object::Archive::Child& child : archive.children(error)) children.push_back(child);
    check(std::move(error));

    llvm::StringRef other_bytes;
    std::set<std::string> libraries;
    for (const llvm::object::Archive::Child& child : children) {
        const llvm::MemoryBufferRef member_bytes = checked(child.getMemoryBufferRef());
        const char* end = member_bytes.getBufferEnd();
        if (!archive.isThin() && (end > bytes.getBufferEnd() || end < bytes.getBufferStart()))
            throw Malformed("a member reaches past the end of the archive");
        const file_magic magic = llvm::identify_magic(member_bytes.getBuffer());
        Member member{.name = checked(child.getName()).str()};
        if (magic == file_magic::coff_import_library) {
            add_short_import(file, member, member_bytes);
            file.members.push_back(std::move(member));
            file.readers.emplace_back();
        } else if (is_object(magic)) {
            add_object(file, member_bytes, member.name);
        } else {
            other_bytes = member_bytes.getBuffer();
        }
        if (!file.library_name.empty()) libraries.insert(file.library_name);
    }
    if (file.members.empty()) {
        throw BinaryError(fmt::format("'{}' {}", file.path,
                                      children.empty() ? "is an archive without members. Give a library that has code."
                                                       : "is an archive whose content " + what_else(other_bytes)));
    }
    const auto is_import = [](const Symbol& symbol) { return !symbol.forwarder.empty(); };
    file.kind = std::ranges::any_of(file.symbols, is_import) ? FileKind::import_library : FileKind::archive;
    for (Symbol& symbol : file.symbols) {
        // MinGW's import libraries name each DLL in one member of its own.
        if (symbol.forwarder == "?") symbol.forwarder = libraries.size() == 1 ? file.library_name : "a DLL";
    }
}

/// On Windows only some members of a file show which toolchain made it.
void settle_windows_targets(Binary::Contents& file) {
    const auto is_mingw = [](const Member& member) {
        return member.target && member.target->name.ends_with("windows-gnu");
    };
    const auto mingw = std::ranges::find_if(file.members, is_mingw);
    if (mingw == file.members.end()) return;
    for (Member& member : file.members) {
        if (member.processor == mingw->processor) member.target = mingw->target;
    }
}

std::unique_ptr<Binary::Contents> read_slice(const std::string& path, llvm::MemoryBufferRef bytes,
                                             const std::shared_ptr<Storage>& storage) {
    auto file = std::make_unique<Binary::Contents>();
    file->path = path;
    file->storage = storage;
    const file_magic magic = llvm::identify_magic(bytes.getBuffer());
    if (magic == file_magic::archive) {
        add_archive(*file, bytes, *storage);
    } else if (is_object(magic)) {
        add_object(*file, bytes, "");
    } else {
        throw BinaryError(fmt::format("'{}' {}", path, what_else(bytes.getBuffer())));
    }
    settle_windows_targets(*file);
    return file;
}

}  // namespace
}  // namespace binary

std::vector<std::unique_ptr<Binary::Contents>> read_slices(const std::string& path) {
    using namespace binary;
    std::error_code error;
    // A device or a pipe might never end.
    if (!std::filesystem::is_regular_file(path, error)) {
        throw BinaryError(fmt::format("cannot read '{}': {}. Give the path of a library, a program or an object file.",
                                      path,
                                      error                                        ? error.message()
                                      : std::filesystem::is_directory(path, error) ? "it is a folder"
                                                                                   : "it is not a regular file"));
    }
    note_file_read(path);
    auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
    if (!buffer)
        throw BinaryError(
            fmt::format("cannot read '{}': {}. Give a file that you may read.", path, buffer.getError().message()));
    const auto storage = std::make_shared<Storage>();
    storage->bytes = std::move(*buffer);

    std::vector<std::unique_ptr<Binary::Contents>> slices;
    guard(path, [&] {
        const llvm::MemoryBufferRef bytes = *storage->bytes;
        const auto add = [&](llvm::StringRef part) {
            slices.push_back(read_slice(path, {part, bytes.getBufferIdentifier()}, storage));
        };
        if (llvm::identify_magic(bytes.getBuffer()) != llvm::file_magic::macho_universal_binary)
            return add(bytes.getBuffer());
        const auto universal = checked(llvm::object::MachOUniversalBinary::create(bytes));
        for (const auto& slice : universal->objects())
            add(bytes.getBuffer().substr(slice.getOffset(), slice.getSize()));
    });
    return slices;
}

bool Binary::is_binary(const std::string& path) {
    std::error_code error;
    llvm::file_magic magic;
    return std::filesystem::is_regular_file(path, error) && !llvm::identify_magic(path, magic) &&
           (binary::is_object(magic) || magic == llvm::file_magic::archive ||
            magic == llvm::file_magic::macho_universal_binary);
}

}  // namespace convoke

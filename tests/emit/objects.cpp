#include "emit/objects.hpp"

#include <fmt/format.h>
#include <llvm/Object/ObjectFile.h>

#include <map>

namespace convoke::testing {

using llvm::cantFail;

std::string assembler_in(const std::string& listing) {
    const std::size_t start = listing.find("with: ") + 6;
    std::string command = listing.substr(start, listing.find(" FILE.s") - start);
    return command.starts_with("clang ") ? command.insert(5, "-19") : command;
}

std::string transplant(const std::string& object_path, Architecture architecture) {
    const auto file = cantFail(llvm::object::ObjectFile::createObjectFile(object_path));
    const llvm::object::ObjectFile& object = *file.getBinary();
    const auto code = *llvm::find_if(object.sections(), [](const auto& section) { return section.isText(); });

    std::map<std::uint64_t, std::string> labels;
    for (const auto& symbol : object.symbols()) {
        if ((cantFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Global) != 0 && code.containsSymbol(symbol))
            labels[cantFail(symbol.getAddress())] = cantFail(symbol.getName());
    }
    std::map<std::uint64_t, std::string> references;
    for (const auto& relocation : code.relocations())
        references[relocation.getOffset()] = cantFail(relocation.getSymbol()->getName());

    std::string text = ".text\n.p2align 4\n";
    const llvm::StringRef bytes = cantFail(code.getContents());
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (labels.contains(at)) text += fmt::format(".globl {0}\n{0}:\n", labels[at]);
        if (!references.contains(at)) {
            text += fmt::format(".byte {}\n", static_cast<unsigned char>(bytes[at]));
            continue;
        }
        // The top bit tells `bl` from `b`.
        text += architecture == Architecture::arm64
                    ? fmt::format("{} {}\n", (bytes[at + 3] & 0x80) != 0 ? "bl" : "b", references[at])
                    : fmt::format(".long {} - . - 4\n", references[at]);
        at += 3;
    }
    return text;
}

}  // namespace convoke::testing

// sources: src/import/dotnet/attributes.cpp src/import/dotnet/calls.cpp src/import/dotnet/csharp.cpp
// src/import/dotnet/imports.cpp src/import/dotnet/module.cpp src/import/dotnet/records.cpp
// src/import/dotnet/signatures.cpp src/import/dotnet/tables.cpp src/import/dotnet/values.cpp
// src/common/write_file.cpp src/common/input_error.cpp src/declaration/prototype.cpp
#include "import/dotnet/imports.hpp"

namespace {

/// A root whose tables, strings and blobs are all these bytes, so that a run without seeds gets past it.
std::string with_root(std::string_view bytes) {
    std::string root = "BSJB" + std::string(14, '\0') + std::string("\3\0", 2);
    constexpr std::uint32_t root_size = 68;
    for (const std::string_view name : {"#~", "#Strings", "#Blob"}) {
        for (const std::uint32_t number : {root_size, static_cast<std::uint32_t>(bytes.size())}) {
            root.append(reinterpret_cast<const char*>(&number), sizeof number);
        }
        root.append(name).append(4 - name.size() % 4, '\0');
    }
    return root.append(bytes);
}

}  // namespace

/// Real assemblies make the best seeds.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace convoke::dotnet;
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    const std::string made_up = with_root(bytes);
    try {
        const Module module(find_metadata(bytes).value_or(bytes.starts_with("BSJB") ? bytes : made_up), nullptr);
        References references({});
        const Dialect dialect{convoke::targets.at(size % convoke::targets.size())};
        for (const Method& import : read_imports(module, references, dialect.target)) {
            for (const convoke::Type* type : import.function.signature.params) {
                write_type(*type, "", "ref T", dialect);
                if (type->is_record()) write_struct("S", *type, dialect);
            }
        }
    } catch (const Malformed&) {
        return 0;
    }
    return 0;
}

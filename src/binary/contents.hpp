#pragma once

#include <map>
#include <unordered_map>

#include "binary/code/analysis.hpp"
#include "binary/formats/object.hpp"

namespace convoke {

struct Binary::Contents {
    std::string path{};
    FileFormat format{};
    FileKind kind{};
    bool knows_compiler = false;
    std::string library_name{};
    std::vector<std::string> needed{};
    std::vector<Member> members{};
    std::vector<Symbol> symbols{};
    /// Keeps the file's bytes alive.
    std::shared_ptr<const void> storage{};
    /// One for each member; null where there is no code.
    std::vector<std::unique_ptr<binary::ObjectReader>> readers{};

    // What `Binary` works out on demand.
    std::unordered_map<std::string_view, const Symbol*> by_name{};
    std::map<std::uint32_t, binary::Analysis> analyses{};
    /// The files in its folder by lower-case name, and those that forwarders and imports have led to.
    std::map<std::string, std::string> neighbour_paths{};
    std::map<std::string, std::vector<std::unique_ptr<Contents>>> neighbours{};
    /// The file whose neighbour it is, and which keeps those lists for all.
    Contents* opener = this;
};

/// One for each architecture in the file. Throws BinaryError.
std::vector<std::unique_ptr<Binary::Contents>> read_slices(const std::string& path);

}  // namespace convoke

#pragma once

#include <map>
#include <unordered_map>

#include "binary/binary.hpp"
#include "binary/code/analysis.hpp"

namespace convoke {
namespace binary {

/// Reads the larger parts of one member when they are first needed. Throws BinaryError.
class MemberReader {
public:
    virtual ~MemberReader() = default;

    virtual Image image(const Target& target) = 0;
    virtual std::optional<Declaration> debug_declaration(const Symbol& symbol, const Target& target) = 0;
};

/// The DLLs of one folder that forwarders and imports have led to, by lower-case name.
struct Neighbours {
    std::map<std::string, std::string> paths{};
    std::map<std::string, std::vector<Binary>> opened{};
};

}  // namespace binary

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
    std::vector<std::unique_ptr<binary::MemberReader>> readers{};

    // What `Binary` works out on demand.
    std::unordered_map<std::string_view, const Symbol*> by_name{};
    std::map<std::uint32_t, binary::Analysis> analyses{};
    std::unique_ptr<binary::Neighbours> own_neighbours{};
    binary::Neighbours* neighbours = nullptr;
};

namespace binary {

/// One for each architecture in the file. Throws BinaryError.
std::vector<std::unique_ptr<Binary::Contents>> read_file(const std::string& path);

}  // namespace binary
}  // namespace convoke

#include "binary/binary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "binary/code/listing.hpp"
#include "binary/code/runtime_names.hpp"
#include "binary/contents.hpp"

namespace convoke {

using binary::Analysis;
using binary::Import;
using binary::Summary;
using Contents = Binary::Contents;

namespace {

constexpr int max_forwarders = 16;

const Symbol* find_in(Contents& file, std::string_view name) {
    if (file.by_name.empty()) {
        file.by_name.reserve(file.symbols.size());
        for (const Symbol& symbol : file.symbols) {
            const Symbol*& known = file.by_name[symbol.name];
            if (known == nullptr || symbol.visibility < known->visibility) known = &symbol;
        }
    }
    const auto found = file.by_name.find(name);
    return found != file.by_name.end() ? found->second : nullptr;
}

std::uint64_t entry_of(const Symbol& symbol) { return symbol.address | (symbol.is_thumb ? 1 : 0); }

struct Definition {
    Contents* file = nullptr;
    const Symbol* symbol = nullptr;
};

Contents* neighbour(Contents& file, const std::string& library) {
    const auto key_of = [](const std::filesystem::path& path) {
        return llvm::StringRef(path.filename().native()).lower();
    };
    Contents& opener = *file.opener;
    if (opener.neighbour_paths.empty()) {
        std::error_code error;
        for (const auto& entry :
             std::filesystem::directory_iterator(std::filesystem::absolute(file.path).parent_path(), error))
            opener.neighbour_paths.emplace(key_of(entry.path()), entry.path());
    }
    const std::string name = llvm::StringRef(library).lower() + (library.find('.') == library.npos ? ".dll" : "");
    if (name == key_of(file.path)) return &file;
    const auto path = opener.neighbour_paths.find(name);
    if (path == opener.neighbour_paths.end()) return nullptr;
    const auto [entry, is_new] = opener.neighbours.try_emplace(name);
    try {
        if (is_new) entry->second = read_slices(path->second);
    } catch (const BinaryError&) {
        // A broken neighbour is no fault of the file that was asked about.
        return nullptr;
    }
    if (entry->second.empty()) return nullptr;
    Contents& other = *entry->second.front();
    other.opener = &opener;
    const bool fits =
        other.format == FileFormat::coff && other.members.front().processor == file.members.front().processor;
    return fits ? &other : nullptr;
}

/// `name` may be `#12`.
Definition export_of(Contents& from, const std::string& library, std::string_view name) {
    Contents* file = neighbour(from, library);
    if (file == nullptr) return {};
    const Symbol* symbol = find_in(*file, name);
    if (symbol == nullptr && name.starts_with('#')) {
        const auto ordinal = std::strtoul(std::string(name.substr(1)).c_str(), nullptr, 10);
        const auto found = std::ranges::find(file->symbols, ordinal, &Symbol::ordinal);
        if (found != file->symbols.end()) symbol = &*found;
    }
    return symbol != nullptr && symbol->is_export_name ? Definition{file, symbol} : Definition{};
}

/// Where a symbol's code is, past any forwarders.
Definition follow(Definition place) {
    for (int hops = 0; place.symbol != nullptr && !place.symbol->forwarder.empty(); ++hops) {
        const std::string& forwarder = place.symbol->forwarder;
        const std::size_t dot = forwarder.rfind('.');
        if (hops == max_forwarders || !place.symbol->is_export_name || dot == forwarder.npos) return {};
        place = export_of(*place.file, forwarder.substr(0, dot), std::string_view(forwarder).substr(dot + 1));
    }
    return place;
}

const Summary* link_import(Contents& file, std::uint32_t member, const Import& import, unsigned depth);

Analysis* analysis_of(Definition place) {
    if (place.symbol == nullptr || !place.symbol->is_function || place.symbol->is_resolver) return nullptr;
    Contents& file = *place.file;
    const std::uint32_t member = place.symbol->member;
    if (const auto found = file.analyses.find(member); found != file.analyses.end()) return &found->second;
    const std::optional<Target>& target = file.members[member].target;
    const std::optional<binary::Machine> machine = target ? binary::machine_of(*target) : std::nullopt;
    if (!machine || !file.readers[member]) return nullptr;
    const auto linker = [&file, member](const Import& import, unsigned depth) {
        return link_import(file, member, import, depth);
    };
    return &file.analyses.try_emplace(member, file.readers[member]->image(*target), *machine, linker).first->second;
}

/// Follows a name into the DLLs beside the file, or from one member of an archive to another.
const Summary* link_import(Contents& file, std::uint32_t member, const Import& import, unsigned depth) {
    Definition place;
    if (!import.library.empty()) {
        place = follow(export_of(file, import.library, import.name));
    } else if (const Symbol* symbol = file.members.size() > 1 ? find_in(file, import.name) : nullptr) {
        const bool links = symbol->visibility <= Visibility::hidden && symbol->forwarder.empty() &&
                           file.members[symbol->member].processor == file.members[member].processor;
        if (links) place = {&file, symbol};
    }
    Analysis* analysis = analysis_of(place);
    return analysis != nullptr ? analysis->summary_at(entry_of(*place.symbol), depth) : nullptr;
}

}  // namespace

Binary::Binary(std::unique_ptr<Contents> contents) : contents_(std::move(contents)) {}
Binary::Binary(Binary&&) noexcept = default;
Binary& Binary::operator=(Binary&&) noexcept = default;
Binary::~Binary() = default;

std::vector<Binary> Binary::open(const std::string& path) {
    std::vector<Binary> slices;
    for (std::unique_ptr<Contents>& contents : read_slices(path)) slices.push_back(Binary(std::move(contents)));
    return slices;
}

const std::string& Binary::path() const { return contents_->path; }
FileFormat Binary::format() const { return contents_->format; }
FileKind Binary::kind() const { return contents_->kind; }
std::span<const Member> Binary::members() const { return contents_->members; }
const std::optional<Target>& Binary::target() const { return contents_->members.front().target; }
bool Binary::knows_compiler() const { return contents_->knows_compiler; }
const std::string& Binary::library_name() const { return contents_->library_name; }
std::span<const std::string> Binary::needed() const { return contents_->needed; }
std::span<const Symbol> Binary::symbols() const { return contents_->symbols; }
const Symbol* Binary::find(std::string_view name) const { return find_in(*contents_, name); }

Evidence Binary::evidence(const Symbol& symbol) const {
    if (symbol.visibility == Visibility::undefined) return {.no_code = "the file only refers to it"};
    const Definition place = follow({contents_.get(), &symbol});
    Evidence evidence{.forwards_to = symbol.is_export_name ? symbol.forwarder : ""};
    if (place.symbol == nullptr) {
        evidence.no_code = symbol.is_export_name
                               ? fmt::format("it is forwarded to {}, which is not at hand", symbol.forwarder)
                               : fmt::format("its code is in {}", symbol.forwarder);
        return evidence;
    }
    const Member& member = place.file->members[place.symbol->member];
    if (!place.symbol->is_function) {
        evidence.no_code = "it is data";
    } else if (place.symbol->is_resolver) {
        evidence.no_code = "the loader picks one of several versions of it";
    } else if (Analysis* analysis = analysis_of(place)) {
        if (place.symbol->has_no_size && analysis->image().empty_functions.contains(place.symbol->address))
            return {.no_code = "it has no bytes, and the code at its address is the next function's"};
        const Summary& summary = *analysis->summary_at(entry_of(*place.symbol), 0);
        evidence.code = summary.evidence;
        if (const auto named = binary::named_parameters(symbol.name); named && analysis->machine().callees_may_pop) {
            for (Read& read : evidence.code->reads) read.is_optional |= read.stack >= 4 * *named;
        }
        if (const Import* import = summary.thunk_of;
            import != nullptr && !import->library.empty() && evidence.forwards_to.empty()) {
            evidence.forwards_to =
                fmt::format("{}.{}", std::filesystem::path(import->library).stem().string(), import->name);
        }
    } else {
        evidence.no_code = fmt::format("machine code for {} is not analysed", member.processor);
    }
    binary::ObjectReader* reader = place.file->readers[place.symbol->member].get();
    if (reader != nullptr && member.target && place.symbol->is_function && !place.symbol->is_resolver) {
        evidence.debug = reader->debug_declaration(*place.symbol, *member.target);
    }
    return evidence;
}

std::string Binary::instruction_at(const Symbol& symbol, std::uint64_t address) const {
    const Analysis* analysis = analysis_of(follow({contents_.get(), &symbol}));
    return analysis != nullptr ? binary::print_instruction(analysis->image(), address) : "";
}

}  // namespace convoke

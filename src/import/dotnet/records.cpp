// Structs, classes with a layout, and enums (II.10.1.2, II.10.7, II.22.8).

#include <fmt/format.h>

#include "common/input_error.hpp"
#include "import/dotnet/marshaller.hpp"

namespace convoke::dotnet {
namespace {

using fmt::format;

constexpr std::uint32_t static_field = 0x10;
constexpr std::uint32_t explicit_layout = 2;
/// A generic struct may point to ever larger instances of itself.
constexpr std::uint32_t max_generic_instances = 4096;

bool is_static(const Tables& tables, Token field) {
    return (tables.number(field, column::field::flags) & static_field) != 0;
}

std::string base_name(Definition definition) {
    const Token base = definition.module->tables().link(definition.type, column::type_def::extends);
    return base && base.table != Table::type_spec ? definition.module->full_name(base) : "";
}

CharSet charset_of_type(std::uint32_t type_flags) {
    constexpr std::array sets{CharSet::ansi, CharSet::unicode, CharSet::automatic, CharSet::ansi};
    return sets.at(type_flags >> 16 & 3);
}

/// `X` for the field behind an automatic property, `<X>k__BackingField`.
std::string_view member_name(std::string_view name) {
    return name.starts_with('<') ? name.substr(1, name.find('>') - 1) : name;
}

std::uint32_t checked_size(std::uint64_t bytes, std::string_view name) {
    if (bytes > limits::bytes) throw Unknown(format("'{}' is past the limit of {} bytes", name, limits::bytes));
    return static_cast<std::uint32_t>(bytes);
}

}  // namespace

std::string identity_of(const ManagedType& type) {
    std::string key = format("{},{},{},{}(", static_cast<int>(type.element), fmt::ptr(type.module),
                             static_cast<int>(type.token.table), type.token.row);
    for (const ManagedType& part : type.parts) key += identity_of(part);
    return key + ")";
}

const Type* Marshaller::defined_type(const ManagedType& type, bool is_raw) {
    const Definition definition = references_.resolve(*type.module, type.token);
    if (!definition) {
        throw Unknown(format("'{}' is defined in an assembly that is not at hand; name its folder with {}",
                             type.full_name(), setting_name(Setting::reference)));
    }
    if (depth_ >= limits::nesting) throw Unknown(format("'{}' is nested too deeply", spell(type)));
    const auto [entry, is_new] =
        known_.try_emplace(identity_of(type) + (is_raw ? "raw" : ""), format("'{}' contains itself", spell(type)));
    if (is_new) {
        ++depth_;
        try {
            if (!type.parts.empty() && ++instances_ > max_generic_instances) throw Unknown("too many generic structs");
            entry->second = base_name(definition) == "System.Enum" ? enumeration(type, definition)
                                                                   : record(type, definition, is_raw);
        } catch (const Unknown& reason) {
            entry->second = reason.what();
        }
        --depth_;
    }
    if (const std::string* reason = std::get_if<std::string>(&entry->second)) throw Unknown(*reason);
    return std::get<const Type*>(entry->second);
}

const Type* Marshaller::enumeration(const ManagedType& type, Definition definition) {
    const Module& module = *definition.module;
    const Tables& tables = module.tables();
    const std::vector<Token> fields = tables.list(definition.type, column::type_def::fields);
    const auto value = std::ranges::find_if(fields, [&](Token field) { return !is_static(tables, field); });
    if (value == fields.end()) throw Malformed("an enum has no underlying type");
    const Type& integer = *convert(field_type(module, *value, {}), {}, {.is_raw = true}, Use::element);
    if (!integer.is_integer()) throw Unknown(format("the enum '{}' is no plain integer", spell(type)));

    std::vector<Enumerator> enumerators;
    const std::uint32_t spare_bits = 64 - integer.size * 8;
    for (const Token field : fields) {
        const Token constant = module.detail(Table::constant, field);
        if (!constant) continue;
        const std::uint64_t bits = Cursor(tables.blob(constant, column::constant::value)).number(integer.size);
        enumerators.push_back({std::string(tables.string(field, column::field::name)),
                               integer.kind == Kind::signed_integer
                                   ? static_cast<std::int64_t>(bits << spare_bits) >> spare_bits
                                   : static_cast<std::int64_t>(bits)});
    }
    return number(integer.kind, integer.size, spell(type), std::move(enumerators));
}

const Type* Marshaller::record(const ManagedType& type, Definition definition, bool is_raw) {
    const Module& module = *definition.module;
    const Tables& tables = module.tables();
    const std::string name = spell(type);
    const std::uint32_t flags = tables.number(definition.type, column::type_def::flags);
    const std::uint32_t kind = layout_kind(flags);
    if (kind == 0 || kind > explicit_layout) throw Unknown(format("'{}' has no sequential or explicit layout", name));
    if (module.has_assembly_attribute("ReferenceAssemblyAttribute")) {
        throw Unknown(format("'{}' is in a reference assembly, which leaves out private fields", name));
    }
    const Token layout = module.detail(Table::class_layout, definition.type);
    const std::uint32_t pack = layout ? tables.number(layout, column::class_layout::pack) : 0;
    const std::uint32_t stated_size =
        layout ? checked_size(tables.number(layout, column::class_layout::size), name) : 0;
    if ((pack & (pack - 1)) != 0) throw Malformed("a struct's packing is no power of two");

    std::vector<Field> fields;
    std::uint32_t end = 0;
    const auto place = [&](const Type* member, const char* label, std::optional<std::uint32_t> offset) {
        const std::uint32_t align = pack == 0 ? member->align : std::min(pack, member->align);
        const std::uint64_t start = offset.value_or(align_up(end, align));
        fields.push_back({.type = member, .bit_offset = start * 8, .align = align, .name = label});
        end = std::max(end, checked_size(start + member->size, name));
    };
    if (const std::string base = base_name(definition); base != "System.ValueType" && base != "System.Object") {
        if (base.empty() || kind == explicit_layout)
            throw Unknown(format("runtimes differ on the layout of '{}'", name));
        const Type* inherited = defined_type(
            {Element::class_type, &module, tables.link(definition.type, column::type_def::extends)}, is_raw);
        if (!inherited->fields.empty()) place(inherited, nullptr, 0);
    }

    const std::size_t base_count = fields.size();
    const std::uint32_t base_size = end;

    const Rules rules{is_raw, is_wide(charset_of_type(flags)), module.is_for_framework()};
    std::optional<Cursor> inline_array = module.attribute(definition.type, "InlineArrayAttribute");
    for (const Token field : tables.list(definition.type, column::type_def::fields)) {
        if (is_static(tables, field)) continue;
        const ManagedType declared = field_type(module, field, type.parts);
        const Type* member = convert(declared, marshal_as(module, field), rules, Use::field);
        if (inline_array) member = array_of(member, Cursor(*inline_array).u32());
        if (module.attribute(field, "FixedBufferAttribute") && !member->fields.empty()) {
            // C# makes a struct of the buffer's size that has the first element alone.
            const Type* element = defined_type(declared, true)->fields.front().type;
            if (element->size != member->fields.front().type->size) {
                throw Unknown(format("'{}' has a fixed buffer whose elements the runtime would convert", name));
            }
            member = array_of(element, member->size / element->size);
        }
        std::optional<std::uint32_t> offset;
        if (kind == explicit_layout) {
            const Token stated = module.detail(Table::field_layout, field);
            if (!stated) throw Unknown(format("a field of '{}' lacks its FieldOffset", name));
            offset = tables.number(stated, column::field_layout::offset);
        }
        place(member, storage_.names.emplace_back(member_name(tables.string(field, column::field::name))).c_str(),
              offset);
    }
    const auto is_less_aligned = [&](const Field& field) { return field.align < fields[0].align; };
    if (may_be_mono(rules) && base_count != 0 && std::all_of(fields.begin() + 1, fields.end(), is_less_aligned)) {
        throw Unknown(format("runtimes differ on whether '{}' has the alignment of its base", name));
    }
    // A derived class's Size comes on top of its base.
    const std::uint32_t size =
        stated_size != 0 ? std::max(checked_size(std::uint64_t{base_size} + stated_size, name), end) : 0;
    const Type* sealed = seal(std::move(fields), size, kind == explicit_layout || stated_size != 0, name);
    // Mono rounds such a size up.
    if (may_be_mono(rules) && sealed->size % sealed->align != 0) {
        throw Unknown(format("runtimes differ on '{}', whose Size is no multiple of its alignment", name));
    }
    return sealed;
}

const Type* Marshaller::plain_record(std::string spelling, std::span<const Type* const> members) {
    std::vector<Field> fields;
    std::uint64_t end = 0;
    for (const Type* member : members) {
        fields.push_back({.type = member, .bit_offset = end * 8, .align = member->align});
        end += member->size;
    }
    return seal(std::move(fields), 0, false, std::move(spelling));
}

/// A `size` of 0 is the natural one. Where offsets or the size are placed by hand, the gaps become
/// filler, since they stand for members that the binding has no use for.
const Type* Marshaller::seal(std::vector<Field> fields, std::uint32_t size, bool is_placed_by_hand,
                             std::string spelling) {
    std::ranges::stable_sort(fields, {}, &Field::bit_offset);
    std::vector<Field>& members = storage_.fields.emplace_back();
    Type type{.kind = Kind::struct_type};
    std::uint32_t end = 0;
    const auto fill_to = [&](std::uint32_t offset, std::uint32_t align) {
        if (!is_placed_by_hand || fields.empty() || offset <= align_up(end, align)) return;
        const Type* filler = array_of(number(Kind::unsigned_integer, 1, "byte"), offset - end);
        members.push_back({.type = filler, .bit_offset = end * 8ULL, .name = "padding"});
    };
    for (std::size_t first = 0, last = 0; first < fields.size(); first = last) {
        // Fields that overlap are a union, in which each keeps its own offset.
        Field member = fields[first];
        std::uint32_t reach = member.offset() + member.type->size;
        for (last = first + 1; last < fields.size() && fields[last].offset() < reach; ++last) {
            reach = std::max(reach, fields[last].offset() + fields[last].type->size);
            member.align = std::max(member.align, fields[last].align);
        }
        if (last > first + 1) {
            Type overlap = scalar_type(Kind::union_type, reach - member.offset(), member.align);
            std::vector<Field>& parts = storage_.fields.emplace_back(&fields[first], &fields[last - 1] + 1);
            for (Field& part : parts) part.bit_offset -= member.bit_offset;
            overlap.fields = parts;
            member.type = keep(overlap, {.spelling = "overlapping fields"});
            member.name = nullptr;
        }
        fill_to(member.offset(), member.align);
        members.push_back(member);
        type.align = type.natural_align = std::max(type.align, member.align);
        end = reach;
    }
    type.size = size != 0 ? size : std::max(align_up(end, type.align), 1U);
    fill_to(type.size, type.align);
    if (members.size() == 1 && members[0].type->kind == Kind::union_type && members[0].offset() == 0) {
        type.kind = Kind::union_type;
        type.fields = members[0].type->fields;
    } else {
        type.fields = members;
    }
    return keep(type, {.spelling = std::move(spelling)});
}

}  // namespace convoke::dotnet

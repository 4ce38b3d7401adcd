#include "compare/judge.hpp"

#include <llvm/Support/MathExtras.h>

#include "compare/layout.hpp"
#include "compare/leaves.hpp"

namespace convoke {
namespace {

bool is_in_x87(const Value& value) { return value.piece_count != 0 && value.pieces()[0].reg.bank == Bank::x87; }

/// The transfers that carry more than the reader's padding.
std::vector<Transfer> telling_transfers(const Value& read, const Reading& reading) {
    std::vector<Transfer> transfers = reading.transfers;
    if (read.is_indirect()) return transfers;
    std::erase_if(transfers, [&](const Transfer& transfer) {
        return !holds_data(*read.type, transfer.place.offset, transfer.place.size);
    });
    return transfers;
}

Difference judge_stray(std::span<const Transfer> transfers) {
    const auto is_garbage = [](const Transfer& transfer) { return transfer.content == Content::garbage; };
    return harmful(std::ranges::all_of(transfers, is_garbage) ? Fault::garbage : Fault::misplaced);
}

/// Whether the bytes widen an integer in a way that keeps its value.
bool widens(const Transfer& transfer, const Type& sent, ValueId source) {
    const Content needed = sent.kind == Kind::signed_integer ? Content::sign_extension : Content::zero_extension;
    return transfer.source == source && transfer.content == needed;
}

/// An enum or a `bool`, all of whose values survive in fewer bytes.
bool fits_in(const Type& sent, const Type& read) {
    if (sent.origin == nullptr || sent.origin->enumerators.empty() || !read.is_integer()) return false;
    const unsigned bits = read.kind == Kind::boolean ? 1 : read.size * 8;
    return std::ranges::all_of(sent.origin->enumerators, [&](const Enumerator& enumerator) {
        return llvm::isIntN(bits, enumerator.value) ||
               llvm::isUIntN(bits, static_cast<std::uint64_t>(enumerator.value));
    });
}

/// One side passes an object by its address, and the other has a pointer in the same place.
Difference judge_pointer_for_object(const Delivery& delivery) {
    const bool sends_object = delivery.sent.is_indirect();
    const Type& pointer = *(sends_object ? delivery.read : delivery.sent).type;
    const Type& object = *(sends_object ? delivery.sent : delivery.read).type;
    const Type* pointee = pointee_of(pointer);
    const bool fits = pointee != nullptr &&
                      (sends_object ? match_layouts(object, *pointee) : match_layouts(*pointee, object)).agreement <=
                          Agreement::shorter;
    if (!fits) return harmful(sends_object ? Fault::address_as_value : Fault::value_as_address);
    return harmful(Fault::pointer_for_object,
                   !(sends_object ? pointer.origin->pointee_is_const : delivery.reader_copies));
}

std::optional<Difference> judge_extension(const Delivery& delivery) {
    const bool is_extended = std::ranges::all_of(delivery.above, [&](const Transfer& transfer) {
        const Extension relied_on = transfer.place.extension;
        if (transfer.source != delivery.reading.counterpart) return false;
        return transfer.content == (relied_on == Extension::sign ? Content::sign_extension : Content::zero_extension) ||
               // What was widened with zeros has no sign to extend.
               (transfer.content == Content::zero_extension && delivery.sent.type->size < delivery.read.type->size);
    });
    if (is_extended) return std::nullopt;
    const bool is_open = delivery.may_extend_again && delivery.sent.type->size == delivery.read.type->size;
    return Difference{.fault = Fault::extension, .harm = is_open ? Harm::unknown : Harm::certain};
}

}  // namespace

std::optional<Difference> judge_types(const Type& sent, const Type& read) {
    if (is_address_of(read, sent)) return harmful(Fault::value_as_address);
    if (is_address_of(sent, read)) return harmful(Fault::address_as_value);
    const LayoutMatch match = match_layouts(sent, read);
    switch (match.agreement) {
    case Agreement::same: return std::nullopt;
    case Agreement::signedness: return harmless(Fault::signedness);
    case Agreement::pointer_as_integer: return harmless(Fault::pointer_as_integer);
    case Agreement::opaque: return harmless(Fault::opaque);
    case Agreement::shorter:
        return Difference{.fault = Fault::leading_members, .harm = Harm::certain, .offset = match.offset};
    case Agreement::longer:
    case Agreement::different: break;
    }
    if (!is_scalar(sent) || !is_scalar(read))
        return Difference{.fault = Fault::layout, .harm = Harm::certain, .offset = match.offset};
    if (sent.kind == Kind::floating || read.kind == Kind::floating) return harmful(Fault::representation);
    return read.size > sent.size ? harmful(Fault::wider) : harmful(Fault::narrower, !fits_in(sent, read));
}

std::optional<Difference> judge_room(const Type& written, const Type& room) {
    std::optional<Difference> difference = judge_types(written, room);
    if (written.size <= room.size || (difference && !difference->is_harmless())) return difference;
    return Difference{.fault = Fault::leading_members, .harm = Harm::certain, .offset = room.size};
}

std::optional<Difference> judge_unsent(const Value& read, const Reading& reading) {
    const std::vector<Transfer> transfers = telling_transfers(read, reading);
    return transfers.empty() ? std::nullopt : std::optional(judge_stray(transfers));
}

std::optional<Difference> judge(const Delivery& delivery) {
    const Value& sent = delivery.sent;
    const Value& read = delivery.read;
    const Reading& reading = delivery.reading;
    const std::vector<Transfer> transfers = telling_transfers(read, reading);
    if (transfers.empty()) {
        // A struct of unnamed bit-fields is how C spells opaque storage, so what is sent for it must reach it.
        const bool is_lost = holds_data(*sent.type) && !reading.transfers.empty() &&
                             reading.transfers.front().source != reading.counterpart;
        return is_lost ? judge_stray(reading.transfers) : judge_types(*sent.type, *read.type);
    }

    const Content own = sent.is_indirect() ? Content::address : Content::value;
    const auto is_in_place = [&](const Transfer& transfer) {
        return transfer.source == reading.counterpart && transfer.content == own &&
               transfer.source_offset == transfer.place.offset;
    };
    if (is_in_x87(sent) && is_in_x87(read) && sent.piece_count == read.piece_count) {
        const bool is_same = match_layouts(*sent.type, *read.type).agrees();
        return is_same ? std::nullopt : std::optional(harmless(Fault::float_converted));
    }
    if (!is_in_place(transfers.front())) return judge_stray(transfers);
    if (sent.is_indirect() != read.is_indirect()) return judge_pointer_for_object(delivery);

    const auto stray = std::ranges::find_if_not(transfers, is_in_place);
    const bool is_widened = sent.type->is_integer() && read.type->is_integer() && stray != transfers.end() &&
                            std::all_of(stray, transfers.end(), [&](const Transfer& transfer) {
                                return widens(transfer, *delivery.sent.type, delivery.reading.counterpart);
                            });
    std::optional<Difference> by_type = is_widened ? harmless(Fault::wider) : judge_types(*sent.type, *read.type);
    if (by_type && (!by_type->is_harmless() || by_type->fault == Fault::narrower)) return by_type;
    if (stray != transfers.end() && !is_widened) {
        // An opaque member may span what the sender has as padding, and leaves out.
        const bool loses_data =
            read.is_indirect() || std::any_of(stray, transfers.end(), [&](const Transfer& transfer) {
                return !is_in_place(transfer) && holds_data(*sent.type, transfer.place.offset, transfer.place.size);
            });
        if (loses_data) return harmful(Fault::misplaced);
    }
    const std::optional<Difference> by_extension = judge_extension(delivery);
    return by_extension ? by_extension : by_type;
}

bool is_regrouping(const Plan& caller, const Plan& callee, std::span<const Reading> readings) {
    if (caller.params.size() == callee.params.size()) return false;
    std::vector<std::pair<std::uint32_t, Leaf>> sent;
    for (std::uint32_t index = 0; index < caller.params.size(); ++index) {
        const Value& value = caller.params[index];
        if (value.mode != Mode::direct || value.destroyed_by != Side::nobody) return false;
        if (value.type->size > 4096) return false;
        for (Leaves leaves(*value.type); leaves.seek(0); leaves.drop()) sent.emplace_back(index, leaves.front());
    }
    auto next = sent.begin();
    for (const Reading& reading : readings) {
        const Value& value = callee.params[reading.reader.index];
        if (value.mode != Mode::direct || value.destroyed_by != Side::nobody) return false;
        for (Leaves leaves(*value.type); leaves.seek(0); leaves.drop()) {
            const Leaf& leaf = leaves.front();
            if (next == sent.end()) return false;
            const auto [source, written] = *next++;
            const std::optional<Difference> by_type = judge_types(*written.type, *leaf.type);
            const bool is_other_kind =
                by_type && (!by_type->is_harmless() || by_type->fault == Fault::pointer_as_integer);
            if (written.bits != leaf.bits || is_other_kind) return false;
            for (const Transfer& transfer : reading.transfers) {
                const Piece& place = transfer.place;
                if (place.offset >= leaf.end() || place.offset + place.size <= leaf.offset()) continue;
                const bool arrives = transfer.content == Content::value && transfer.source == parameter_id(source) &&
                                     transfer.source_offset + leaf.offset() == place.offset + written.offset();
                const bool needs_extension = place.extension != Extension::none &&
                                             place.extension != caller.params[source].piece_storage[0].extension;
                if (!arrives || needs_extension) return false;
            }
        }
    }
    return next == sent.end();
}

}  // namespace convoke

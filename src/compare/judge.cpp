#include "compare/judge.hpp"

#include "compare/layout.hpp"
#include "declaration/declaration.hpp"

namespace convoke {
namespace {

bool is_in_x87(const Value& value) { return value.piece_count != 0 && value.pieces()[0].reg.bank == Bank::x87; }

/// The transfers that carry more than the reader's padding.
std::vector<Transfer> telling_transfers(const Value& read, const Reading& reading) {
    std::vector<Transfer> transfers = reading.transfers;
    if (read.is_indirect()) return transfers;
    const std::vector<Leaf> leaves = leaves_of(*read.type);
    std::erase_if(transfers, [&](const Transfer& transfer) {
        return !holds_data(leaves, transfer.place.offset, transfer.place.size);
    });
    return transfers;
}

Judgement judge_stray(std::span<const Transfer> transfers) {
    const auto is_garbage = [](const Transfer& transfer) { return transfer.content == Content::garbage; };
    return {std::ranges::all_of(transfers, is_garbage) ? Fault::garbage : Fault::misplaced};
}

/// Whether the bytes widen an integer in a way that keeps its value.
bool widens(const Transfer& transfer, const Type& sent, ValueId source) {
    const Content needed = sent.kind == Kind::signed_integer ? Content::sign_extension : Content::zero_extension;
    return transfer.source == source && transfer.content == needed;
}

std::optional<Judgement> judge_pointees(const Type& sent, const Type& read) {
    const Type* written = pointee_of(sent);
    const Type* seen = pointee_of(read);
    // Anything may be viewed as bytes.
    if (written == nullptr || seen == nullptr || written->size == 1 || seen->size == 1) return std::nullopt;
    const LayoutMatch match = match_layouts(*written, *seen);
    if (match.agrees()) return std::nullopt;
    const auto name_of = [](const Type& type) {
        const std::string_view spelling = type.origin != nullptr ? type.origin->spelling : std::string_view();
        return spelling.substr(spelling.rfind(' ') + 1);
    };
    // Casts between unrelated pointers are everyday C. One struct with two layouts is not.
    const bool is_one_struct = written->is_record() && seen->is_record() && name_of(*written) == name_of(*seen);
    return Judgement{Fault::pointee, !is_one_struct || match.agreement == Agreement::shorter, match.offset};
}

/// One side passes an object by its address, and the other has a pointer in the same place.
Judgement judge_pointer_for_object(const Delivery& delivery) {
    const bool sends_object = delivery.sent.is_indirect();
    const Type& pointer = *(sends_object ? delivery.read : delivery.sent).type;
    const Type& object = *(sends_object ? delivery.sent : delivery.read).type;
    const Type* pointee = pointee_of(pointer);
    if (pointee == nullptr || !match_layouts(object, *pointee).agrees()) {
        return {sends_object ? Fault::address_as_value : Fault::value_as_address};
    }
    return {Fault::pointer_for_object, sends_object ? pointer.origin->pointee_is_const : delivery.reader_copies};
}

std::optional<Judgement> judge_extension(const Delivery& delivery) {
    const bool is_extended = std::ranges::all_of(delivery.above, [&](const Transfer& transfer) {
        const Extension relied_on = transfer.place.extension;
        if (transfer.source != delivery.reading.counterpart) return false;
        return transfer.content == (relied_on == Extension::sign ? Content::sign_extension : Content::zero_extension) ||
               // What was widened with zeros has no sign to extend.
               (transfer.content == Content::zero_extension && delivery.sent.type->size < delivery.read.type->size);
    });
    return is_extended ? std::nullopt : std::optional(Judgement{Fault::extension});
}

}  // namespace

std::optional<Judgement> judge_types(const Type& sent, const Type& read) {
    const LayoutMatch match = match_layouts(sent, read);
    switch (match.agreement) {
    case Agreement::same: return judge_pointees(sent, read);
    case Agreement::signedness: return Judgement{Fault::signedness, harmless, match.offset};
    case Agreement::pointer_as_integer: return Judgement{Fault::pointer_as_integer, harmless, match.offset};
    case Agreement::opaque: return Judgement{Fault::opaque, harmless};
    case Agreement::shorter: return Judgement{Fault::leading_members, false, match.offset};
    case Agreement::longer:
    case Agreement::different: break;
    }
    if (!is_scalar(sent) || !is_scalar(read)) return Judgement{Fault::layout, false, match.offset};
    if (sent.kind == Kind::floating || read.kind == Kind::floating) return Judgement{Fault::representation};
    return Judgement{read.size > sent.size ? Fault::wider : Fault::narrower};
}

std::optional<Judgement> judge_unsent(const Value& read, const Reading& reading) {
    const std::vector<Transfer> transfers = telling_transfers(read, reading);
    return transfers.empty() ? std::nullopt : std::optional(judge_stray(transfers));
}

std::optional<Judgement> judge(const Delivery& delivery) {
    const auto& [sent, read, reading, above, reader_copies] = delivery;
    const std::vector<Transfer> transfers = telling_transfers(read, reading);
    if (transfers.empty()) return judge_types(*sent.type, *read.type);

    const Content own = sent.is_indirect() ? Content::address : Content::value;
    const auto is_in_place = [&](const Transfer& transfer) {
        return transfer.source == reading.counterpart && transfer.content == own &&
               transfer.source_offset == transfer.place.offset;
    };
    if (is_in_x87(sent) && is_in_x87(read) && sent.piece_count == read.piece_count) {
        const bool is_same = match_layouts(*sent.type, *read.type).agrees();
        return is_same ? std::nullopt : std::optional(Judgement{Fault::float_converted, harmless});
    }
    if (!is_in_place(transfers.front())) return judge_stray(transfers);
    if (sent.is_indirect() != read.is_indirect()) return judge_pointer_for_object(delivery);

    const auto stray = std::ranges::find_if_not(transfers, is_in_place);
    const bool is_widened = sent.type->is_integer() && read.type->is_integer() && stray != transfers.end() &&
                            std::all_of(stray, transfers.end(), [&](const Transfer& transfer) {
                                return widens(transfer, *delivery.sent.type, delivery.reading.counterpart);
                            });
    const std::optional<Judgement> by_type =
        is_widened ? Judgement{Fault::wider, harmless} : judge_types(*sent.type, *read.type);
    if (by_type && !by_type->is_harmless) return by_type;
    if (stray != transfers.end() && !is_widened) {
        // An opaque member may span what the sender has as padding, and leaves out.
        const std::vector<Leaf> written = leaves_of(*sent.type);
        const bool loses_data =
            read.is_indirect() || std::any_of(stray, transfers.end(), [&](const Transfer& transfer) {
                return !is_in_place(transfer) && holds_data(written, transfer.place.offset, transfer.place.size);
            });
        if (loses_data) return Judgement{Fault::misplaced};
    }
    const std::optional<Judgement> by_extension = judge_extension(delivery);
    return by_extension ? by_extension : by_type;
}

bool is_regrouping(const Plan& caller, const Plan& callee, std::span<const Reading> readings) {
    if (caller.params.size() == callee.params.size()) return false;
    std::vector<std::pair<std::uint32_t, Leaf>> sent;
    for (std::uint32_t index = 0; index < caller.params.size(); ++index) {
        const Value& value = caller.params[index];
        if (value.mode != Mode::direct || value.destroyed_by != Side::nobody) return false;
        if (value.type->size > 4096) return false;
        for (const Leaf& leaf : leaves_of(*value.type)) sent.emplace_back(index, leaf);
    }
    auto next = sent.begin();
    for (const Reading& reading : readings) {
        const Value& value = callee.params[reading.reader.index];
        if (value.mode != Mode::direct || value.destroyed_by != Side::nobody) return false;
        for (const Leaf& leaf : leaves_of(*value.type)) {
            if (next == sent.end()) return false;
            const auto [source, written] = *next++;
            const std::optional<Judgement> by_type = judge_types(*written.type, *leaf.type);
            const bool is_other_kind =
                by_type && (!by_type->is_harmless || by_type->fault == Fault::pointer_as_integer);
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

#include "compare/wire.hpp"

namespace convoke {
namespace {

constexpr std::uint64_t widest_register = 64;

}  // namespace

std::uint64_t Wire::address_of(const Piece& piece) const {
    if (!piece.reg) return piece.stack;
    const bool overlaps = architecture_ == Architecture::arm32 && piece.reg.bank == Bank::vector;
    const std::uint64_t bank = static_cast<std::uint64_t>(piece.reg.bank) << 40;
    return bank + piece.reg.number * (overlaps ? piece.reg.width : widest_register);
}

void Wire::write(std::span<const Piece> pieces, Content content, ValueId source, std::uint32_t extends_to) {
    for (const Piece& piece : pieces) {
        if (piece.size == 0) continue;
        const std::uint64_t start = address_of(piece);
        // An x87 register holds a number, which every width of float reads whole.
        const std::uint64_t size = piece.reg.bank == Bank::x87 ? widest_register : piece.size;
        runs_[start] = {start + size, content, source, piece.offset};
        if (piece.extension != Extension::none && size < extends_to) {
            const Content fill = piece.extension == Extension::sign ? Content::sign_extension : Content::zero_extension;
            runs_[start + size] = {start + extends_to, fill, source, piece.offset + piece.size};
        }
    }
}

void Wire::send(const Call& sender, ValueId id) {
    Value value = value_of(sender.plan, id);
    Piece& first = value.piece_storage[0];
    // Apple packs narrow arguments on the stack.
    const bool has_room = first.reg || sender.function.target.system != System::apple;
    if (sender.function.widens_integers && value.type->is_integer() && value.type->size < 4 && has_room)
        first.extension = value.type->kind == Kind::signed_integer ? Extension::sign : Extension::zero;
    write(value.pieces(), value.is_indirect() ? Content::address : Content::value, id, sender.plan.facts.extends_to);
}

void Wire::read_range(const Piece& piece, std::uint32_t first, std::uint32_t end, std::vector<Transfer>& out) const {
    const std::uint64_t start = address_of(piece);
    for (std::uint64_t at = start + first; at < start + end;) {
        const auto next = runs_.upper_bound(at);
        std::uint64_t stop = next == runs_.end() ? start + end : std::min(start + end, next->first);
        Transfer transfer{.place = piece};
        if (next != runs_.begin() && std::prev(next)->second.end > at) {
            const auto& [run_start, run] = *std::prev(next);
            stop = std::min(stop, run.end);
            transfer = {piece, run.content, run.source, run.source_offset + static_cast<std::uint32_t>(at - run_start)};
        }
        const auto skipped = static_cast<std::uint32_t>(at - start);
        transfer.place.offset += skipped;
        transfer.place.size = static_cast<std::uint32_t>(stop - at);
        if (!piece.reg) transfer.place.stack += skipped;
        out.push_back(transfer);
        at = stop;
    }
}

std::vector<Transfer> Wire::read(std::span<const Piece> pieces) const {
    std::vector<Transfer> transfers;
    for (const Piece& piece : pieces) read_range(piece, 0, piece.size, transfers);
    return transfers;
}

std::vector<Transfer> Wire::read_above(const Piece& piece, std::uint32_t extends_to) const {
    std::vector<Transfer> transfers;
    read_range(piece, piece.size, extends_to, transfers);
    return transfers;
}

}  // namespace convoke

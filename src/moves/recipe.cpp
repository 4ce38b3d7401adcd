#include "moves/recipe.hpp"

namespace convoke {
namespace {

/// Win64 asks this of copies, and a handler may count on as much room and alignment for a result.
constexpr std::uint32_t copy_align = 16;

/// Of two copies, the receiver reads the one that every sender writes: that of the value's own class.
bool is_spare(const Value& value, const Piece& piece) {
    const auto pieces = value.pieces();
    const bool has_twin = pieces.size() == 2 && pieces[0].offset == pieces[1].offset;
    return has_twin && (piece.reg.bank == Bank::vector) != (value.type->kind == Kind::floating);
}

bool has_data_in(const Type& type, std::int64_t begin, std::int64_t end) {
    if (end <= 0 || begin >= type.size) return false;
    return !type.is_record() || std::ranges::any_of(type.fields, [&](const Field& field) {
        return field.is_bit_field || has_data_in(*field.type, begin - field.offset(), end - field.offset());
    });
}

class RecipeWriter {
public:
    RecipeWriter(const Plan& plan, std::uint32_t word, Recipe& recipe) : plan_(plan), word_(word), recipe_(recipe) {
        for (const Value& value : plan.params) {
            if (value.piece_count != 0 && (value.pieces()[0].stack & (word - 1)) != 0) packs_stack_ = true;
        }
    }

    void write_arguments(Move* out) {
        reserve(recipe_.caller, plan_.stack_bytes, plan_.stack_align);
        reserve(recipe_.callee, recipe_.argument_count * word_, word_);
        Move move{};
        for (const Value& value : plan_.params) {
            const Type& type = *value.type;
            move.action = action_for(value);
            if (move.action == Action::address) {
                move.home = reserve(recipe_.caller, type.size, std::max(type.align, copy_align));
            } else if (move.action == Action::piece || move.action == Action::nothing) {
                move.home = reserve(recipe_.callee, type.size, std::max(type.align, word_));
            }
            out = write_moves(value, move, out, recipe_.integers_in, mmx_arguments);
            ++move.argument;
        }
    }

    void write_result() {
        const Value& value = plan_.result;
        ResultMoves& result = recipe_.result;
        Move move{};
        move.action = value.is_indirect() ? Action::address : Action::piece;
        result.size = value.type->size;
        result.align = value.type->align;
        // The home of an indirect result keeps its address.
        result.home = value.is_indirect() ? reserve(recipe_.callee, word_, word_)
                                          : reserve(recipe_.callee, std::max(result.size, copy_align),
                                                    std::max(result.align, copy_align));
        write_moves(value, move, result.storage.data(),
                    value.is_indirect() ? recipe_.integers_in : recipe_.integers_out, mmx_result);
        result.count = value.piece_count;
        result.returned_pointer = plan_.returned_pointer;
        if (result.returned_pointer) recipe_.integers_out |= 1U << result.returned_pointer.number;
        for (const Move& written : result.moves()) {
            if (written.reg.bank == Bank::x87) ++result.x87_count;
        }
    }

private:
    std::uint32_t reserve(Frame& frame, std::uint32_t size, std::uint32_t align) const {
        return frame.reserve(align_up(size, word_), align);
    }

    [[nodiscard]] Action action_for(const Value& value) const {
        if (value.is_indirect()) return value.mode == Mode::indirect_object ? Action::object : Action::address;
        if (value.piece_count == 0) return Action::nothing;
        if (value.mode == Mode::in_place) return Action::construct;
        const Piece& first = value.pieces()[0];
        const std::uint32_t align = value.type->align;
        const bool lies_aligned = (first.stack & (align - 1)) == 0 && align <= plan_.stack_align;
        return !first.reg && first.size == value.type->size && lies_aligned ? Action::whole : Action::piece;
    }

    /// Widening an integer is harmless where its place is a whole word, and some callees count on it.
    [[nodiscard]] Extension extension_of(const Type& type, const Piece& piece) const {
        if (piece.extension != Extension::none) return piece.extension;
        const bool fills_word = piece.reg ? piece.reg.bank == Bank::integer : !packs_stack_;
        if (!type.is_integer() || type.size >= word_ || !fills_word) return Extension::none;
        return type.kind == Kind::signed_integer ? Extension::sign : Extension::zero;
    }

    /// A value without pieces gets one move, which has no place.
    Move* write_moves(const Value& value, Move move, Move* out, std::uint32_t& integers, MmxUse mmx_use) {
        const Type& type = *value.type;
        move.starts_value = true;
        move.is_floating = type.kind == Kind::floating;
        move.value_size = type.size;
        move.value_align = type.align;
        if (value.piece_count == 0) *out++ = move;
        for (const Piece& piece : value.pieces()) {
            move.reg = piece.reg;
            move.stack = piece.stack;
            move.offset = piece.offset;
            move.size = value.is_indirect() ? type.size : piece.size;
            move.extension = extension_of(type, piece);
            move.must_extend = piece.extension != Extension::none;
            move.is_spare = is_spare(value, piece);
            move.is_half_padding =
                piece.reg && word_ == 8 && move.size == 8 && !has_data_in(type, piece.offset + 4, piece.offset + 8);
            const bool is_crowded = &piece != &value.pieces().back() && (&piece)[1].offset < piece.offset + word_;
            move.owns_word = piece.reg && (piece.offset & (word_ - 1)) == 0 && !is_crowded;
            if (piece.reg.bank == Bank::integer) integers |= 1U << piece.reg.number;
            if (piece.reg.bank == Bank::vector) recipe_.vector_width = std::max(recipe_.vector_width, piece.reg.width);
            if (piece.reg.bank == Bank::mmx) recipe_.mmx_use |= mmx_use;
            *out++ = move;
            move.starts_value = false;
        }
        return out;
    }

    const Plan& plan_;
    std::uint32_t word_;
    Recipe& recipe_;
    bool packs_stack_ = false;
};

}  // namespace

std::size_t count_moves(const Plan& plan) {
    std::size_t count = 0;
    for (const Value& value : plan.params) count += std::max<std::size_t>(value.piece_count, 1);
    return count;
}

bool make_recipe(const Plan& plan, std::uint32_t word, std::span<Move> storage, Recipe& recipe) {
    recipe.arguments = storage;
    recipe.argument_count = static_cast<std::uint32_t>(plan.params.size());
    recipe.stack_bytes = plan.stack_bytes;
    recipe.stack_align = plan.stack_align;
    recipe.callee_pops = plan.callee_pops;
    recipe.convention = plan.convention;
    recipe.preserved = plan.facts.preserved;
    recipe.scratch = plan.facts.scratch;
    recipe.preserved_vector_bytes = plan.facts.preserved_vector_bytes;
    if (plan.constant) {
        recipe.constant_register = plan.constant->reg;
        recipe.constant = plan.constant->value;
        recipe.integers_in = 1U << plan.constant->reg.number;
    }
    RecipeWriter writer(plan, word, recipe);
    writer.write_arguments(storage.data());
    writer.write_result();
    return recipe.caller.size <= limits::bytes && recipe.callee.size <= limits::bytes;
}

}  // namespace convoke

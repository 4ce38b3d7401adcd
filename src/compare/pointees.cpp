#include "compare/pointees.hpp"

#include <fmt/format.h>

#include "compare/layout.hpp"
#include "compare/leaves.hpp"
#include "compare/remarks.hpp"
#include "declaration/prototype.hpp"

namespace convoke {
namespace {

using fmt::format;

/// Who made the memory or the function that a pointer leads to. Here the sides are those of the outermost call.
enum class Maker : std::uint8_t { caller, callee, either };

/// A value as the caller has it (`ours`) and as the callee has it.
struct Meeting {
    const Type* ours;
    const Type* theirs;
    Maker maker;
    /// The call that it is reached from, and what a difference there would be about.
    Diff* call;
    Difference about;

    [[nodiscard]] Meeting then(const Type& next_ours, const Type& next_theirs, std::string_view step) const {
        constexpr std::size_t longest_path = 512;
        Meeting next{&next_ours, &next_theirs, maker, call, about};
        if (!about.path.ends_with("...")) next.about.path += about.path.size() < longest_path ? step : "...";
        return next;
    }
};

bool is_buffer(const Type& type) { return type.size == 1 && type.kind != Kind::boolean && !type.is_record(); }

/// Whether all of its scalars are like `scalar`, so that an array of those may stand for it.
bool is_made_of(const Type& type, const Type& scalar) {
    if (type.element != nullptr) return is_made_of(*type.element, scalar);
    if (!type.is_record()) return match_layouts(type, scalar).agrees();
    return std::ranges::all_of(type.fields, [&](const Field& field) { return is_made_of(*field.type, scalar); });
}

/// Whether `whole` starts with a member that is `part`, as a class does with its base.
bool starts_with(const Type& whole, const Type& part) {
    const Field* first = field_at(whole, 0);
    if (first == nullptr || first->type->size < part.size) return false;
    // Two versions of one struct start with the same member.
    if (part.fields.size() == 1 && plain_name(part.fields[0]) == plain_name(*first) && !first->is_base) return false;
    return (first->type->size == part.size && first->type->is_record() == part.is_record()) ||
           starts_with(*first->type, part);
}

/// Whether less than the whole struct may well do: it starts with its own size or version, or what is left out is
/// padding, filler, a union or an open array.
bool may_be_cut(const Type& whole, std::uint32_t offset) {
    const Field* lacking = field_at(whole, offset);
    if (whole.kind != Kind::struct_type || lacking == nullptr) return whole.kind != Kind::array;
    const Type& rest = *lacking->type;
    if (rest.kind == Kind::union_type || (rest.kind == Kind::array && rest.count <= 1)) return true;
    if (std::all_of(lacking, whole.fields.data() + whole.fields.size(), is_filler)) return true;
    const Field* first = &whole.fields.front();
    while (!first->type->fields.empty()) first = &first->type->fields.front();
    const std::string name = plain_name(*first);
    return first->type->is_integer() && (name.starts_with("cb") || name.ends_with("size") ||
                                         name.ends_with("version") || name.ends_with("nlength") || name == "length");
}

/// What happens when memory that was made as one type is used as another.
Harm harm_of_using(const Type& made, const Type& used, const LayoutMatch& match) {
    if (match.agreement == Agreement::different) return Harm::certain;
    if (match.agreement != Agreement::longer && used.size <= made.size) return Harm::none;
    if (is_scalar(made)) return is_made_of(used, made) ? Harm::none : Harm::unknown;
    const bool may_be_meant = starts_with(used, made) || may_be_cut(used, match.agrees() ? made.size : match.offset);
    return may_be_meant ? Harm::unknown : Harm::certain;
}

/// `void (*)(void)` and FARPROC are how C spells a pointer to any function.
bool is_any_function(const Declaration& function) {
    return function.params.empty() &&
           (function.signature.result->size == 0 || function.target.system == System::windows);
}

class Walk {
public:
    Walk(Diff& top, SoundPairs& sound) : top_(top), sound_(sound) {}

    void run() {
        enter(top_);
        std::ranges::reverse(waiting_);
        // Depth first, in the order of the declarations, and without recursion: structs may chain without end.
        while (!waiting_.empty()) {
            const Meeting meeting = std::move(waiting_.back());
            waiting_.pop_back();
            const std::size_t older = waiting_.size();
            meeting.ours->is_record() ? add_members(meeting, ".") : follow(meeting);
            std::reverse(waiting_.begin() + static_cast<std::ptrdiff_t>(older), waiting_.end());
        }
        std::erase_if(top_.callbacks, [&](const Diff& callback) { return !report(callback); });
        if (is_sound_) sound_.merge(seen_);
    }

private:
    /// Queues the values of a call.
    void enter(Diff& call) {
        const Comparison& comparison = call.comparison;
        // Once values have shifted, those that meet were not meant for each other.
        if (has_shifted(call) || (!call.is_compatible() && call.mismatches[0].moment == Moment::link)) return;
        const bool is_regrouped = std::ranges::count(comparison.differences, Fault::regrouped, &Difference::fault) != 0;
        for (const Reading& reading : comparison.params) {
            if (!is_regrouped && (reading.is_intact || !call.is_compatible()))
                meet(call, reading.counterpart, reading.reader);
            for (const Transfer& part : reading.transfers) {
                if (is_regrouped) meet(call, part.source, reading.reader, &part);
            }
        }
        meet(call, result_id, result_id);
    }

    /// Where one side has a struct and the other its members, `part` says which scalars meet.
    void meet(Diff& call, ValueId in_caller, ValueId in_callee, const Transfer* part = nullptr) {
        if (in_caller.role != in_callee.role) return;
        const Type* ours = value_of(call.caller.plan, in_caller).type;
        const Type* theirs = value_of(call.callee.plan, in_callee).type;
        if (part != nullptr) {
            ours = leaf_from(*ours, part->source_offset).type;
            theirs = leaf_from(*theirs, part->place.offset).type;
        }
        if (ours == nullptr || theirs == nullptr) return;
        const bool is_result = in_callee == result_id;
        if (is_scalar(*ours) ? ours->kind != Kind::pointer
                             : !(is_result ? match_layouts(*theirs, *ours) : match_layouts(*ours, *theirs)).agrees())
            return;
        if (call.is_called_back) std::swap(ours, theirs);
        Difference about{label_of(call.callee, in_callee),
                         {},
                         {},
                         is_result ? Moment::result : Moment::arguments,
                         in_caller,
                         in_callee};
        about.fault = Fault::pointee;
        about.path = call.path_to(call.is_called_back ? about.value : label_of(call.caller, in_caller));
        waiting_.push_back(
            {ours, theirs, call.is_called_back != is_result ? Maker::callee : Maker::caller, &call, about});
    }

    void add(const Meeting& meeting, Harm harm, std::string message, std::string why = {}) {
        Difference difference = meeting.about;
        difference.harm = harm;
        difference.message = std::move(message);
        difference.why = std::move(why);
        meeting.call->add(std::move(difference));
        is_sound_ = is_sound_ && harm == Harm::none;
    }

    /// Adds to the outermost call what is wrong or open in a callback. Returns whether anything is wrong.
    bool report(const Diff& callback) {
        for (const auto* list : {&callback.mismatches, &callback.notes}) {
            for (const Difference& inner : *list) {
                if (inner.harm == Harm::none) continue;
                Difference outer = callback.root;
                outer.fault = Fault::callback;
                outer.harm = inner.harm;
                outer.message = inner.path.empty() ? within(callback, inner.message) : inner.message;
                outer.why = inner.why;
                top_.add(std::move(outer));
                is_sound_ = false;
            }
        }
        return !callback.is_compatible();
    }

    bool is_new(const Meeting& meeting, const Type& ours, const Type& theirs, Referent referent) {
        const std::tuple key(&ours, &theirs, static_cast<int>(referent) * 3 + static_cast<int>(meeting.maker));
        return !sound_.contains(key) && seen_.insert(key).second;
    }

    /// Queues the pointers in two structs that agree.
    void add_members(const Meeting& records, std::string_view arrow) {
        Leaves theirs(*records.theirs);
        const auto add_inside = [&](auto& self, const Type& record, std::uint64_t start,
                                    const std::string& prefix) -> void {
            for (const Field& field : record.kind == Kind::struct_type ? record.fields : std::span<const Field>()) {
                const Type& member = without_arrays(*field.type);
                const std::uint64_t bit = start + field.bit_offset;
                const std::string name = field.name == nullptr ? prefix : prefix + field.name;
                if (member.is_record()) self(self, member, bit, field.name == nullptr ? name : name + ".");
                if (member.kind != Kind::pointer || !theirs.seek(bit) || theirs.front().first_bit != bit) continue;
                Difference& about = waiting_.emplace_back(records.then(member, *theirs.front().type, name)).about;
                about.records = {records.ours, records.theirs};
                about.offset = static_cast<std::uint32_t>(bit / 8);
            }
        };
        add_inside(add_inside, *records.ours, 0, std::string(arrow));
    }

    void follow(const Meeting& pointers) {
        const Type& our_pointer = *pointers.ours;
        const Type& their_pointer = *pointers.theirs;
        if (our_pointer.kind != Kind::pointer || their_pointer.kind != Kind::pointer) return;
        if (our_pointer.origin == nullptr || their_pointer.origin == nullptr) return;
        const TypeOrigin& ours = *our_pointer.origin;
        const TypeOrigin& theirs = *their_pointer.origin;
        if (ours.callback != nullptr && theirs.callback != nullptr) {
            if (is_new(pointers, our_pointer, their_pointer, {}))
                call_through(pointers, *ours.callback, *theirs.callback);
            return;
        }
        const Type* target = pointee_of(their_pointer);
        if (ours.referent != Referent::unstated && ours.referent != Referent::text && ours.pointee == nullptr &&
            (theirs.callback != nullptr || (target != nullptr && !is_buffer(*target)))) {
            add(pointers, Harm::unknown,
                format("what '{}' points to is unknown, since '{}' is not at hand or has no fixed layout",
                       pointers.about.path, ours.spelling));
        }
        if (pointee_of(our_pointer) == nullptr || target == nullptr) return;
        if (ours.referent == Referent::text) return compare_text(pointers, *ours.pointee, theirs);
        const Type& our_element = without_arrays(*ours.pointee);
        const Type& their_element = without_arrays(*target);
        if (is_buffer(our_element) || is_buffer(their_element)) return;
        const bool are_rows = ours.pointee->count != 0 && target->count != 0 && ours.pointee->size != target->size;
        compare_memory(pointers.then(are_rows ? *ours.pointee : our_element, are_rows ? *target : their_element, ""),
                       are_rows ? Referent::array : ours.referent);
    }

    void call_through(const Meeting& pointers, const Declaration& ours, const Declaration& theirs) {
        if (is_any_function(theirs) && !ours.params.empty()) {
            return add(
                pointers, Harm::unknown,
                format("'{}' is a pointer to any function, which is cast before it is called", pointers.about.path));
        }
        const bool is_called_back = pointers.maker != Maker::callee;
        Diff call = is_called_back ? diff_places(theirs, ours) : diff_places(ours, theirs);
        if (const Call* failed = call.failed_side()) return add(pointers, Harm::unknown, failed->function.error);
        call.is_called_back = is_called_back;
        // Of a callback's own callback too, the outermost call's value is what the reader knows.
        call.root = pointers.call == &top_ ? pointers.about : pointers.call->root;
        call.root.path = pointers.about.path;
        enter(top_.callbacks.emplace_back(std::move(call)));
    }

    void compare_text(const Meeting& pointers, const Type& unit, const TypeOrigin& theirs) {
        const Type& wanted = *theirs.pointee;
        if (pointers.about.path == "result" && theirs.pointee_is_const) {
            add(pointers, Harm::none,
                "the result is const, so probably the library's own, yet the marshaller frees a returned string; "
                "return IntPtr and use Marshal.PtrToStringUTF8");
        }
        // Bytes that are not plain `char` are a buffer, which may hold any text.
        const bool is_text = wanted.is_integer() && (wanted.size > 1 || spelling_of(wanted) == "char");
        if (!is_text || wanted.size == unit.size) return;
        const bool is_cut = (unit.size > wanted.size) == (pointers.maker != Maker::callee);
        add(pointers, Harm::certain,
            format("'{}' is marshalled as text of {}-byte characters, and the callee's have {}, so it {}",
                   pointers.about.path, unit.size, wanted.size,
                   is_cut ? "ends after its first letter" : "is garbled and is read past its end"),
            format("The callee has it as {}.", theirs.spelling));
    }

    void compare_memory(Meeting memory, Referent referent) {
        const Type& ours = *memory.ours;
        const Type& theirs = *memory.theirs;
        const bool are_records = ours.is_record() && theirs.is_record();
        if (are_records && !is_new(memory, ours, theirs, referent)) return;
        const Type& made = memory.maker == Maker::callee ? theirs : ours;
        const Type& used = memory.maker == Maker::callee ? ours : theirs;
        const LayoutMatch match = match_layouts(made, used);
        Harm harm = harm_of_using(made, used, match);
        if (memory.maker == Maker::either && harm != harm_of_using(used, made, match_layouts(used, made)))
            harm = Harm::unknown;
        const bool steps_apart =
            referent == Referent::array && ours.size != theirs.size && is_scalar(ours) == is_scalar(theirs);
        // A struct is given where its address's address is meant.
        const bool lacks_a_level = referent != Referent::unstated && theirs.kind == Kind::pointer && !match.agrees();
        if (steps_apart || lacks_a_level) harm = Harm::certain;
        // The marshaller keeps such a `bool` in a zeroed temporary, whose low byte is all that matters.
        if (theirs.kind == Kind::boolean && referent == Referent::one && spelling_of(ours) == "bool") harm = Harm::none;
        // Win32 passes a pointer's address for a wide string that the function is to allocate.
        if (ours.kind == Kind::pointer && theirs.is_integer() && theirs.size == 2) harm = Harm::unknown;

        if (harm != Harm::certain && ours.is_record()) add_members(memory, "->");
        if (harm == Harm::none && ours.kind == Kind::pointer)
            waiting_.emplace_back(memory.then(ours, theirs, "[0]")).maker = Maker::either;
        if (harm == Harm::none) return;
        const std::uint32_t offset = match.agrees() ? std::min(ours.size, theirs.size) : match.offset;
        if (are_records) {
            memory.about.records = {&ours, &theirs};
            memory.about.offset = offset;
        }
        const std::string effect = harm == Harm::unknown ? "which may be meant"
                                   : steps_apart         ? "so the two sides step through it differently"
                                   : match.agreement == Agreement::longer
                                       ? format("so what lies beyond byte {} is read or overwritten", offset)
                                   : !is_scalar(ours) || !is_scalar(theirs)
                                       ? format("so each side misreads what the other writes from byte {} on", offset)
                                   : ours.size == theirs.size ? "so the bits of one are taken for the other"
                                   : used.size > made.size    ? "so what lies past its end is read or overwritten"
                                                              : "so only a part of it is read or written";
        add(memory, harm,
            format("'{}' points to {} ({} bytes) for the caller, and to {} ({} bytes) for the callee, {}",
                   memory.about.path, spelling_of(ours), ours.size, spelling_of(theirs), theirs.size, effect),
            are_records ? describe_layouts(ours, theirs, offset) : "");
    }

    Diff& top_;
    SoundPairs& sound_;
    SoundPairs seen_;
    bool is_sound_ = true;
    std::vector<Meeting> waiting_;
};

}  // namespace

void compare_pointees(Diff& diff, SoundPairs& sound) { Walk(diff, sound).run(); }

}  // namespace convoke

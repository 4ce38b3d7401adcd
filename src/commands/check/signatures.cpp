#include "commands/check/signatures.hpp"

#include <fmt/format.h>

#include "commands/check/calls.hpp"
#include "commands/check/layouts.hpp"
#include "compare/layout.hpp"

namespace convoke::check {
namespace {

using fmt::format;

/// Pointers followed from one parameter.
constexpr std::uint32_t max_hops = 32;

/// Who made the memory or the function that a pointer leads to.
enum class Maker : std::uint8_t { binding, library, either };

/// How a value was reached.
struct Path {
    std::string text;
    Maker maker;
    std::uint32_t hops = 0;

    [[nodiscard]] Path then(std::string_view step) const { return {text + std::string(step), Maker::either, hops + 1}; }
};

bool is_buffer(const Type& type) { return type.size == 1 && type.kind != Kind::boolean && !type.is_record(); }

/// For a call that no other spelling of the declaration puts right.
std::string advice_for(const Declaration& bound, const Declaration& native, bool is_managed) {
    if (bound.target.float_abi != native.target.float_abi) {
        return format("Build both sides with one -mfloat-abi: the library's is {}.",
                      native.target.float_abi == FloatAbi::hard ? "hard" : "soft or softfp");
    }
    if (is_managed) {
        return format(".NET cannot make this {}call. Call a C wrapper instead.",
                      native.signature.is_variadic ? "variadic " : "");
    }
    if (bound.target == native.target)
        return "The prototypes read alike, so their types differ. Take those from the library's header.";
    return format("Build both sides with one toolchain: the library follows {} on {}. Or pass the value by pointer.",
                  name_of(native.target.compiler), native.target.name);
}

class Walker {
public:
    Walker(const Caller& declared, SoundPairs& sound) : corrector_(declared), sound_(sound) {}

    Verdict run(const Declaration& bound, const Declaration& native, std::string_view source) {
        hold_call(bound, native, nullptr);
        for (Problem& problem : out_.problems) {
            problem.evidence.insert(problem.evidence.begin(), format("{}: {}", source, native.declaration));
        }
        if (out_.problems.empty() && out_.undecided.empty()) sound_.merge(seen_);
        return std::move(out_);
    }

private:
    /// `callback` is null for the declaration itself.
    void hold_call(const Declaration& bound, const Declaration& native, const Path* callback) {
        const bool library_calls = callback != nullptr && callback->maker != Maker::library;
        CallVerdict call = judge_call(bound, native, library_calls, corrector_.is_managed());
        if (!call.verdict.undecided.empty()) out_.undecided = call.verdict.undecided;
        if (callback == nullptr) out_.notes = std::move(call.verdict.notes);
        std::vector<Problem> problems = std::move(call.verdict.problems);
        // Once values have shifted, those that meet were not meant for each other.
        const bool is_shifted = !problems.empty() && bound.params.size() != call.native.function.params.size();

        const std::size_t earlier = out_.problems.size();
        std::vector<std::size_t> wrong_pointers;
        for (const Meeting& meeting : is_shifted ? std::vector<Meeting>() : call.meetings) {
            const bool from_library = library_calls != (meeting.index == result_index);
            const Path path{callback != nullptr ? format("{}({})", callback->text, meeting.label) : meeting.label,
                            from_library ? Maker::library : Maker::binding,
                            callback != nullptr ? callback->hops + 1 : 0};
            if (std::optional<Problem> problem = hold_value(*meeting.bound, *meeting.native, path)) {
                problems.push_back(std::move(*problem));
                wrong_pointers.push_back(meeting.index);
            }
        }
        if (problems.empty()) return;
        std::string corrected = corrector_.function(bound, call.native, wrong_pointers);
        if (corrected == bound.declaration || corrected == bound.declaration + ";") {
            // The fault is in a struct, if the declaration can help it at all.
            corrected = out_.problems.size() > earlier ? out_.problems[earlier].corrected : "";
        }
        for (Problem& problem : problems) {
            problem.corrected = corrected;
            if (corrected.empty()) problem.advice = advice_for(bound, native, corrector_.is_managed());
            if (callback != nullptr && problem.kind != ProblemKind::layout) {
                problem.subject = format("{}({})", callback->text, problem.subject);
                problem.message = format("{} '{}': {}", library_calls ? "when the library calls" : "in a call through",
                                         callback->text, problem.message);
                problem.evidence.insert(problem.evidence.begin(),
                                        format("The library's type for it is: {}", native.declaration));
            }
        }
        out_.problems.insert(callback == nullptr ? out_.problems.begin() : out_.problems.end(), problems.begin(),
                             problems.end());
    }

    /// Returns a problem that lies in the value's own type, and so in the declaration that has the
    /// value. Those in the structs and callbacks that it leads to have corrections of their own.
    std::optional<Problem> hold_value(const Type& bound, const Type& native, const Path& path) {
        if (bound.is_record() && native.is_record()) {
            if (!is_new(bound, native, -1)) return std::nullopt;
            const LayoutFit fit = fit_layouts(bound, native);
            if (fit.kind == LayoutFit::agrees) {
                hold_members(bound, native, path, ".");
            } else {
                add_struct(bound, native, fit.offset, path,
                           format("'{}' is laid out differently on the two sides, so its members from byte {} on are "
                                  "lost or wrong",
                                  path.text, fit.offset));
            }
            return std::nullopt;
        }
        if (bound.kind != Kind::pointer || native.kind != Kind::pointer) return std::nullopt;
        if (bound.origin == nullptr || native.origin == nullptr || path.hops > max_hops) return std::nullopt;
        const TypeOrigin& ours = *bound.origin;
        const TypeOrigin& theirs = *native.origin;
        if (ours.callback != nullptr && theirs.callback != nullptr) {
            if (is_new(bound, native, static_cast<int>(path.maker)))
                hold_callback(*ours.callback, *theirs.callback, path);
            return std::nullopt;
        }
        const Type* target = pointee_of(native);
        if (ours.referent != Referent::unstated && ours.referent != Referent::text && ours.pointee == nullptr &&
            (theirs.callback != nullptr || (target != nullptr && !is_buffer(*target)))) {
            out_.undecided = format("what '{}' leads to is unknown, since '{}' is not at hand or has no fixed layout",
                                    path.text, ours.spelling);
        }
        if (pointee_of(bound) == nullptr || target == nullptr) return std::nullopt;
        if (ours.referent == Referent::text) return hold_text(*ours.pointee, theirs, path);
        return hold_pointees(without_arrays(*ours.pointee), without_arrays(*target), ours.referent, path);
    }

    bool is_new(const Type& bound, const Type& native, int how) {
        const std::tuple key(&bound, &native, how);
        return !sound_.contains(key) && seen_.insert(key).second;
    }

    void hold_callback(const Declaration& bound, const Declaration& native, const Path& path) {
        // `void (*)(void)` and FARPROC are how C spells a pointer to any function.
        if (native.params.empty() && !bound.params.empty() &&
            (native.signature.result->size == 0 || native.target.system == System::windows)) {
            out_.undecided =
                format("'{}' is a pointer to any function, which the library casts before it calls", path.text);
        } else {
            hold_call(bound, native, &path);
        }
    }

    std::optional<Problem> hold_text(const Type& unit, const TypeOrigin& native, const Path& path) {
        const Type& wanted = *native.pointee;
        if (path.text == "result" && native.pointee_is_const) {
            out_.notes.emplace_back(
                "the result is const, so probably the library's own, yet the marshaller frees a returned string; "
                "return IntPtr and use Marshal.PtrToStringUTF8");
        }
        // Bytes that are not plain `char` are a buffer, which may hold any text.
        const bool is_text = wanted.is_integer() && (wanted.size > 1 || spelling_of(wanted) == "char");
        if (!is_text || wanted.size == unit.size) return std::nullopt;
        const bool is_cut = (unit.size > wanted.size) == (path.maker != Maker::library);
        return Problem{ProblemKind::layout,
                       path.text,
                       format("'{}' is marshalled as text of {}-byte characters, and the library's have {}, so it {}",
                              path.text, unit.size, wanted.size,
                              is_cut ? "ends after its first letter" : "is garbled and is read past its end"),
                       {format("The library has it as {}.", native.spelling)}};
    }

    std::optional<Problem> hold_pointees(const Type& bound, const Type& native, Referent referent, const Path& path) {
        if (is_buffer(bound) || is_buffer(native)) return std::nullopt;
        if (bound.is_record() && native.is_record()) {
            if (is_new(bound, native, static_cast<int>(referent) * 3 + static_cast<int>(path.maker))) {
                hold_structs(bound, native, referent, path);
            }
            return std::nullopt;
        }
        if (bound.size == native.size && fit_layouts(bound, native).kind == LayoutFit::agrees) {
            const std::optional<Problem> deeper = hold_value(bound, native, path.then("[0]"));
            return bound.origin != nullptr && bound.origin->referent == Referent::text ? std::nullopt : deeper;
        }
        // The marshaller keeps such a `bool` in a zeroed temporary, whose low byte is all that matters.
        if (native.kind == Kind::boolean && referent == Referent::one && spelling_of(bound) == "bool")
            return std::nullopt;
        const bool lacks_a_level = referent != Referent::unstated && native.kind == Kind::pointer;
        // Win32 passes a pointer's address for a wide string that the function is to allocate.
        const bool is_cast = bound.kind == Kind::pointer && native.is_integer() && native.size == 2;
        if (is_cast || (bound.is_record() && !lacks_a_level) || native.is_record() || native.element != nullptr) {
            // A `float[]` for an array of vectors is fine, and a first member may stand for its struct.
            const std::vector<Leaf> ours = leaves_of(bound);
            const std::vector<Leaf> theirs = leaves_of(native);
            const auto is_like = [](const Leaf& one) {
                return [&](const Leaf& other) { return match_leaves(one, other) != Agreement::different; };
            };
            if (ours.empty() || !std::ranges::all_of(theirs, is_like(ours[0])) ||
                !std::ranges::all_of(ours, is_like(ours[0]))) {
                out_.undecided = format("'{}' leads to {} on one side and to {} on the other, which may be meant",
                                        path.text, spelling_of(bound), spelling_of(native));
            }
            return std::nullopt;
        }
        const std::string effect = bound.size == native.size     ? "the bits of one are taken for the other"
                                   : referent == Referent::array ? "the two sides step through it differently"
                                   : bound.size < native.size    ? "the library reads or writes past its end"
                                                                 : "the library reads or writes only a part of it";
        return Problem{ProblemKind::layout, path.text,
                       format("'{}' leads to {} ({} bytes), and the library takes that for {} ({} bytes), so {}",
                              path.text, spelling_of(bound), bound.size, spelling_of(native), native.size, effect)};
    }

    void hold_structs(const Type& bound, const Type& native, Referent referent, const Path& path) {
        LayoutFit fit = fit_layouts(bound, native);
        const bool is_one_struct = have_one_name(bound, native);
        const std::string names = format("'{}' leads to {}", path.text, spelling_of(bound));
        if (fit.kind == LayoutFit::clashes) {
            // C casts between pointers to unrelated structs all the time.
            if (!corrector_.is_managed() && !is_one_struct) {
                out_.undecided =
                    format("{}, and for the library to {}, which may be meant", names, spelling_of(native));
                return;
            }
            return add_struct(bound, native, fit.offset, path,
                              format("{}, which the library lays out differently, so each side misreads what the other "
                                     "writes from byte {} on",
                                     names, fit.offset));
        }
        if (referent == Referent::array && bound.size != native.size) {
            return add_struct(
                bound, native, fit.kind == LayoutFit::agrees ? std::min(bound.size, native.size) : fit.offset, path,
                format("'{}' has elements of {} bytes, and the library steps by {}, so each but the first "
                       "is misread",
                       path.text, bound.size, native.size));
        }
        if (fit.kind == LayoutFit::shorter && path.maker == Maker::binding) {
            if (may_be_cut(native, fit.offset) || (referent == Referent::unstated && !is_one_struct)) {
                out_.undecided = format("{}, which is only the start of {}; the library may accept that", names,
                                        spelling_of(native));
            } else {
                return add_struct(bound, native, fit.offset, path,
                                  format("{}, which lacks the library's members from byte {} on, so the library reads "
                                         "or overwrites what lies there",
                                         names, fit.offset));
            }
        }
        hold_members(bound, native, path, "->");
    }

    void hold_members(const Type& bound, const Type& native, const Path& path, std::string_view arrow) {
        if (bound.kind != Kind::struct_type || native.kind != Kind::struct_type) return;
        for (const Field& ours : bound.fields) {
            const auto theirs = std::ranges::lower_bound(native.fields, ours.bit_offset, {}, &Field::bit_offset);
            if (theirs == native.fields.end() || theirs->bit_offset != ours.bit_offset) continue;
            const Type& member = without_arrays(*ours.type);
            const Type& wanted = without_arrays(*theirs->type);
            if (member.size != wanted.size || ours.name == nullptr) continue;
            if (std::optional<Problem> problem =
                    hold_value(member, wanted, path.then(format("{}{}", arrow, ours.name)))) {
                problem->corrected = corrector_.record(bound, native);
                out_.problems.push_back(std::move(*problem));
            }
        }
    }

    void add_struct(const Type& bound, const Type& native, std::uint32_t offset, const Path& path,
                    std::string message) {
        const auto [ours, theirs] = innermost_clash(bound, native, offset);
        out_.problems.push_back({ProblemKind::layout,
                                 path.text,
                                 std::move(message),
                                 {describe_clash(bound, native, offset)},
                                 corrector_.record(*ours, *theirs)});
    }

    Corrector corrector_;
    SoundPairs& sound_;
    SoundPairs seen_;
    Verdict out_;
};

}  // namespace

Verdict hold_against_signature(const Caller& declared, const Declaration& native, std::string_view source,
                               SoundPairs& sound) {
    return Walker(declared, sound).run(declared.call.function, native, source);
}

}  // namespace convoke::check

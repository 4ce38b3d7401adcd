#include "harness/generator.hpp"

#include <algorithm>
#include <random>

namespace convoke::harness {
namespace {

using Shapes = std::vector<ShapePtr>;

ShapePtr small_scalar(const char* spelling, unsigned bits, bool is_promoted, const char* definition = "") {
    return std::make_shared<Shape>(
        Shape{.spelling = spelling, .definition = definition, .bits = bits, .is_promoted = is_promoted});
}

void append(Shapes& shapes, const Shapes& more) { shapes.insert(shapes.end(), more.begin(), more.end()); }

bool is_empty_class(const Shape& shape) { return shape.is_record() && shape.members.empty(); }

bool has_data(const Shape& shape) {
    return !shape.is_record() || std::ranges::any_of(shape.members, [](const Member& member) {
        return member.count != 0U && member.bits != 0U && has_data(*member.shape);
    });
}

class Generator {
public:
    Generator(const Features& features, Language language, std::uint64_t seed)
        : features_(features), is_cxx_(language == Language::cxx), random_(seed) {
        integers_ = {small_scalar(is_cxx_ ? "bool" : "_Bool", 1, true),
                     small_scalar("char", 8, true),
                     small_scalar("signed char", 8, true),
                     small_scalar("unsigned char", 8, true),
                     small_scalar("short", 16, true),
                     small_scalar("unsigned short", 16, true),
                     small_scalar("int", 32, false),
                     small_scalar("unsigned", 32, false),
                     small_scalar("long", 32, false),
                     small_scalar("unsigned long", 32, false),
                     small_scalar("long long", 64, false),
                     small_scalar("unsigned long long", 64, false)};
        words_ = integers_;
        words_.push_back(scalar("pointer", "typedef void *pointer;"));
        floats_ = {small_scalar("float", 0, true), scalar("double")};
        rare_ = features.others;
        append(rare_, features.floats);
        if (features.enums) {
            rare_.push_back(small_scalar("enum Small", 0, true, "enum Small { small = 200 };"));
            rare_.push_back(small_scalar("enum Signed", 0, true, "enum Signed { negative = -1000 };"));
            rare_.push_back(small_scalar("enum Wide", 0, true, "enum Wide { wide = 0x7fffffff };"));
        }
        if (is_cxx_) add_cxx_scalars();
    }

    Case next() {
        if (features_.is_deduced()) return next_deduced();
        Case made{.clobbers = percent(6)};
        if (is_cxx_ && features_.methods && percent(30)) made.kind = FunctionKind::method;
        if (is_cxx_ && features_.structors && percent(8)) made.kind = FunctionKind::constructor;
        if (is_cxx_ && features_.structors && percent(1)) return {.kind = FunctionKind::destructor};
        if (made.kind != FunctionKind::constructor && percent(90)) made.result = value();

        // A long run of one kind uses up its registers before the interesting types come.
        const unsigned theme = below(10);
        const unsigned run = theme < 4 ? 2 + below(8) : 0;
        for (unsigned index = 0; index < run; ++index) {
            const bool is_float = theme == 0 || (theme == 1 && percent(50));
            made.params.push_back(pick(is_float ? floats_ : words_));
        }
        for (unsigned count = below(percent(15) ? 12 : 6); count > 0; --count) made.params.push_back(value());
        if (percent(25)) shuffle(made.params);

        if (features_.variadics && !made.params.empty() && percent(15)) make_variadic(made);
        return made;
    }

private:
    unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
    bool percent(unsigned chance) { return below(100) < chance; }
    const ShapePtr& pick(const Shapes& shapes) { return shapes[below(shapes.size())]; }

    /// std::shuffle differs between standard libraries.
    void shuffle(Shapes& shapes) {
        for (std::size_t end = shapes.size(); end > 1; --end) std::swap(shapes[end - 1], shapes[below(end)]);
    }

    void add_cxx_scalars() {
        rare_.push_back(small_scalar("Scoped", 0, true, "enum class Scoped : short { one };"));
        rare_.push_back(small_scalar("wchar_t", 0, true));
        rare_.push_back(small_scalar("char16_t", 0, true));
        // Microsoft's pointers to members grow with the class's inheritance.
        rare_.push_back(scalar("Datum", "struct Owner1 {}; typedef int Owner1::*Datum;"));
        rare_.push_back(scalar("Single", "struct Owner2 {}; typedef void (Owner2::*Single)();"));
        rare_.push_back(scalar("Multiple",
                               "struct Left { int l; }; struct Right { int r; }; struct Owner3 : Left, Right {}; "
                               "typedef void (Owner3::*Multiple)();"));
        rare_.push_back(
            scalar("Virtual", "struct Top {}; struct Owner4 : virtual Top {}; typedef void (Owner4::*Virtual)();"));
    }

    /// Scalars on both sides show which registers and how much stack the type takes.
    Case next_deduced() {
        Case made{.keyword = features_.deduced_keywords[below(features_.deduced_keywords.size())]};
        const bool fills_registers = percent(25);
        for (unsigned count = fills_registers ? 18 + below(2) : below(3); count > 0; --count) {
            made.params.push_back(pick((fills_registers ? count % 2 == 0 : percent(30)) ? floats_ : words_));
        }
        const ShapePtr type = percent(15) ? pick(percent(70) ? rare_ : features_.vectors)
                                          : std::make_shared<Shape>(percent(30) ? odd_class() : odd_struct());
        append(made.params, {type, pick(words_), pick(floats_)});
        if (percent(60)) made.result = type;
        return made;
    }

    /// Half of them have something that a structured binding does not show.
    Shape odd_struct() {
        Shape shape = record(2);
        if (shape.members.empty() || percent(50)) return shape;
        const auto place = shape.members.begin() + below(shape.members.size() + 1);
        const unsigned roll = below(100);
        if (roll < 40) {
            shape.members.insert(place, {.shape = pick(integers_), .bits = below(2), .is_unnamed = true});
        } else if (roll < 60) {
            shape.members.insert(place, {.shape = empty(), .no_unique_address = true});
        } else if (roll < 75 && !shape.members.front().bits) {
            shape.members.front().align = alignment();
        } else if (roll < 90) {
            shape.specials.has_method = true;
        } else {
            shape.members.front().is_const = !shape.members.front().is_unnamed;
        }
        return shape;
    }

    Shape odd_class() {
        Shape shape = any_class(1, true);
        shape.specials.has_constructor_template = percent(25);
        return shape;
    }

    void make_variadic(Case& made) {
        made.named_count = 1 + below(made.params.size());
        for (std::size_t index = *made.named_count; index < made.params.size(); ++index) {
            ShapePtr& param = made.params[index];
            while (param->is_promoted || !is_plain(*param)) param = value();
        }
    }

    ShapePtr any_scalar() {
        const unsigned roll = below(100);
        if (roll < 10 && !features_.vectors.empty()) return pick(features_.vectors);
        if (roll < 24 && !rare_.empty()) return pick(rare_);
        return pick(roll < 56 ? floats_ : words_);
    }

    /// An argument or a result.
    ShapePtr value() {
        if (!features_.records || percent(50)) return any_scalar();
        if (!made_.empty() && percent(25)) return pick(made_);
        if (is_cxx_ && percent(6)) {
            return std::make_shared<Shape>(Shape{.form = Shape::Form::reference, .members = {{.shape = any_scalar()}}});
        }
        Shape shape = is_cxx_ && percent(50) ? any_class(2, true) : record(2);
        if (features_.flexible && is_plain(shape) && shape.form == Shape::Form::struct_type && !shape.members.empty() &&
            !shape.members.front().is_unnamed && percent(3)) {
            shape.members.push_back({.shape = any_scalar(), .is_flexible = true});
        }
        return made_.emplace_back(std::make_shared<Shape>(std::move(shape)));
    }

    /// A struct or union that C could declare.
    Shape record(unsigned depth) {
        if (percent(22)) return homogeneous(homogeneous_base(), depth);
        Shape shape{.form = features_.unions && percent(15) ? Shape::Form::union_type : Shape::Form::struct_type};
        if (features_.empty && percent(5)) return shape;
        const bool has_bit_fields = features_.bit_fields && percent(15);
        for (unsigned count = 1 + below(percent(20) ? 6 : 3); count > 0; --count) {
            shape.members.push_back(has_bit_fields && percent(65) ? bit_field() : field(depth));
        }
        if (features_.packed && percent(10)) {
            shape.is_packed = percent(50);
            if (!shape.is_packed) shape.pack = 1U << below(3);
        }
        if (percent(6)) shape.align = alignment();
        return shape;
    }

    ShapePtr homogeneous_base() {
        if (!features_.vectors.empty() && percent(20)) return pick(features_.vectors);
        return pick(!features_.floats.empty() && percent(15) ? features_.floats : floats_);
    }

    /// All of one float or vector type, which several ABIs single out, and the near misses.
    Shape homogeneous(const ShapePtr& base, unsigned depth) {
        Shape shape{.form = features_.unions && percent(10) ? Shape::Form::union_type : Shape::Form::struct_type};
        for (unsigned count = 1 + below(depth == 2 ? 4 : 2); count > 0; --count) {
            Member member{.shape = base};
            if (depth > 0 && percent(15)) member.shape = std::make_shared<Shape>(homogeneous(base, depth - 1));
            if (percent(15)) member.count = 1 + below(3);
            shape.members.push_back(member);
            if (percent(7)) add_nothing(shape);
        }
        if (percent(4)) shape.align = alignment();
        return shape;
    }

    /// A member that holds no data.
    void add_nothing(Shape& shape) {
        if (features_.bit_fields && percent(35)) {
            shape.members.push_back({.shape = pick(integers_), .bits = 0, .is_unnamed = true});
        } else if (features_.empty) {
            shape.members.push_back(percent(30) ? Member{.shape = any_scalar(), .count = 0} : Member{.shape = empty()});
        }
    }

    static ShapePtr empty() { return std::make_shared<Shape>(Shape{.form = Shape::Form::struct_type}); }

    unsigned alignment() {
        const unsigned align = 4U << below(5);
        return align <= features_.max_align ? align : 0;
    }

    Member bit_field() {
        const ShapePtr& type = pick(integers_);
        if (percent(12)) return {.shape = type, .bits = 0, .is_unnamed = true};
        return {.shape = type, .bits = 1 + below(type->bits), .is_unnamed = percent(15)};
    }

    Member field(unsigned depth) {
        Member member{.shape = depth > 0 && percent(18) ? std::make_shared<Shape>(record(depth - 1)) : any_scalar()};
        if (percent(15)) member.count = features_.empty && percent(6) ? 0 : 1 + below(percent(15) ? 9 : 3);
        // Microsoft's C gives such a struct 4 bytes whatever its alignment, and then it forms no array.
        if (member.shape->is_record() && !member.shape->members.empty() && !has_data(*member.shape))
            member.count.reset();
        if (percent(2)) member.align = alignment();
        member.is_packed = features_.packed && percent(2);
        return member;
    }

    /// One that is not `outermost` can always be built from nothing and from an rvalue.
    Shape any_class(unsigned depth, bool outermost) {
        Shape shape{.form = Shape::Form::struct_type};
        for (unsigned count = depth > 0 && percent(30) ? 1 + below(2) : 0; count > 0; --count) {
            const ShapePtr base = percent(30) ? empty() : std::make_shared<Shape>(any_class(depth - 1, false));
            shape.members.push_back({.shape = base, .role = Member::Role::base});
        }
        const bool has_private = percent(15);
        for (unsigned count = percent(12) ? 0 : 1 + below(percent(60) ? 2 : 4); count > 0; --count) {
            Member member = field(0);
            member.is_packed = false;
            if (member.count == 0U) member.count.reset();
            if (depth > 0 && percent(20)) member.shape = std::make_shared<Shape>(any_class(depth - 1, false));
            member.no_unique_address = is_empty_class(*member.shape) && !member.count && percent(50);
            member.is_private = has_private && percent(60);
            shape.members.push_back(member);
        }
        shape.specials = specials(outermost);
        if (outermost && percent(4)) {
            // An implicit copy would follow the table pointer in the harness's made-up bytes.
            shape.members.insert(shape.members.begin(), {.shape = empty(), .role = Member::Role::virtual_base});
            shape.specials = {.copy = Special::user, .destructor = shape.specials.destructor};
        }
        if (percent(4)) shape.align = alignment();
        return shape;
    }

    Specials specials(bool outermost) {
        const auto any = [&](unsigned chance, bool may_delete) {
            if (!percent(chance)) return Special::implicit;
            const unsigned roll = below(100);
            return roll < 25 ? Special::defaulted : roll < 50 && may_delete ? Special::deleted : Special::user;
        };
        Specials made{.constructor = any(20, false),
                      .copy = any(22, true),
                      .move = any(15, outermost),
                      .assignment = any(8, true),
                      .destructor = any(25, false),
                      .has_virtual_method = percent(5),
                      .trivial_abi = percent(8)};
        if (!outermost && made.copy == Special::deleted && made.move == Special::implicit) made.move = Special::user;
        return made;
    }

    const Features& features_;
    bool is_cxx_;
    std::mt19937_64 random_;
    Shapes integers_, words_, floats_, rare_;
    /// Records are used again, since a new one costs compile time.
    Shapes made_;
};

}  // namespace

std::vector<Case> generate(const Features& features, Language language, std::uint64_t seed, std::size_t count) {
    Generator generator(features, language, seed);
    std::vector<Case> cases(count);
    std::ranges::generate(cases, [&] { return generator.next(); });
    return cases;
}

}  // namespace convoke::harness

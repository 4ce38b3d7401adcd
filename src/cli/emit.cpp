#include "commands/emit/emit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/answering.hpp"
#include "cli/sides.hpp"
#include "common/input_error.hpp"
#include "lower/conventions.hpp"

namespace convoke::cli {
namespace {

using namespace listing;

Convention convention_named(std::string_view name, const Target& target) {
    const std::string_view plain = name.substr(std::min(name.find_first_not_of('_'), name.size()));
    std::vector<std::string_view> known;
    for (const Convention convention : conventions_of(target)) {
        if (plain == name_of(convention)) return convention;
        known.push_back(name_of(convention));
    }
    throw InputError(fmt::format("{} with {} has no convention '{}'. Use {}. A custom one takes a second declaration.",
                                 target.name, name_of(target.compiler), name, fmt::join(known, ", ")));
}

class Emit : public AnsweringCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"SOURCE", "", "C or C++ text, a file, or - for standard input", &sides_.source, {}, true},
            {"CALLEE", "", "For an adapter: what it calls. SOURCE is then what its callers believe",
             &sides_.callee.source},
            {"--as", "ROLE", "What to write", &role_, {"caller", "callee", "adapter"}, true},
            {"--from", "CONVENTION", "For an adapter to SOURCE: how it is called; the target's C by default", &from_},
            {"--name", "NAME", "The C name of the caller, of the callee's body, or of the adapter", &name_},
            {"-t,--target", "TARGET", "A triple or a short name such as win32", &sides_.target},
            compiler_option(sides_.compiler),
            {"--syntax", "SYNTAX", "On x86; att by default", &syntax_, {"att", "intel"}},
            {"--no-pic", "", "Call directly, where position-independent code would not", &is_direct_},
        };
        sides_.add_to(options);
        output_.add_to(options);
        return options;
    }

private:
    Answer answer(const OutputForm& form) override {
        const Sides sides = sides_.read();
        const Target& target = sides.caller.target;
        check_options(target);
        const Convention from = from_.empty() ? Convention::unspecified : convention_named(from_, target);
        const Role role = role_ == "caller" ? Role::caller : role_ == "callee" ? Role::callee : Role::adapter;
        const listing::Style style{syntax_ == "intel" ? Syntax::intel : Syntax::att, !is_direct_};
        return answer_emit({role, sides, has_two_sides(), from, name_, style}, form);
    }

    void check_options(const Target& target) const {
        if (role_ != "adapter" && (!from_.empty() || has_two_sides()))
            throw InputError(
                "a second source, --from and the --callee- options describe an adapter. Use --as adapter.");
        if (!from_.empty() && !sides_.callee.source.empty())
            throw InputError("--from and the first of two sources both say how the adapter is called. Give one.");
        if (!syntax_.empty() && !is_x86(target.architecture))
            throw InputError(fmt::format("{} has one syntax. Leave out --syntax, which is for x86.", target.name));
        if (!name_.empty() && name_ != identifier_for(name_))
            throw InputError(fmt::format("--name '{}' is no C name. Use letters, digits and underscores.", name_));
    }

    [[nodiscard]] bool has_two_sides() const { return sides_.callee != CalleeOptions{}; }

    std::string role_;
    std::string from_;
    std::string name_;
    std::string syntax_;
    bool is_direct_ = false;
    SideOptions sides_;
};

const Registration<Emit> emit_command("emit", "Commented assembly: a caller, a callee's skeleton, or an adapter",
                                      "convoke emit 'int __stdcall f(int a, double b)' --as callee --target win32");

}  // namespace
}  // namespace convoke::cli

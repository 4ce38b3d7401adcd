#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/output.hpp"
#include "cli/sides.hpp"
#include "common/input_error.hpp"
#include "compare/diff.hpp"
#include "lower/conventions.hpp"
#include "report/listing/listing.hpp"
#include "report/text.hpp"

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

/// A function, and for an adapter what its callers believe, unless that is a convention alone.
struct Request {
    Call call;
    std::optional<Call> expected{};
};

class Emit : public Command {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"SOURCE", "", "C or C++ text, a file, or - for standard input", &source_, {}, true},
            {"CALLEE", "", "For an adapter: what it calls. SOURCE is then what its callers believe", &callee_.source},
            {"--as", "ROLE", "What to write", &role_, {"caller", "callee", "adapter"}, true},
            {"--from", "CONVENTION", "For an adapter to SOURCE: how it is called; the target's C by default", &from_},
            {"--name", "NAME", "The C name of the caller, of the callee's body, or of the adapter", &name_},
            {"-t,--target", "TARGET", "A triple or a short name such as win32", &target_},
            {"--compiler",
             "COMPILER",
             "Whose rules apply where compilers disagree",
             &compiler_,
             {"gcc", "clang", "msvc"}},
            {"--syntax", "SYNTAX", "On x86; att by default", &syntax_, {"att", "intel"}},
            {"--no-pic", "", "Call directly, where position-independent code would not", &is_direct_},
        };
        add_selection(options, selection_);
        source_options_.add_to(options);
        callee_.add_to(options);
        output_.add_to(options);
        return options;
    }

    ExitStatus run() override {
        const Target target = resolve_target(target_, compiler_);
        check_options(target);
        const Convention from = from_.empty() ? Convention::unspecified : convention_named(from_, target);
        const std::vector<Request> requests = read_requests(target);
        if (!name_.empty() && requests.size() > 1)
            throw InputError("--name names one function, and there are several. Pick one with --function.");

        Namer namer(name_);
        for (const Request& request : requests) namer.reserve(request.call.symbol);
        const listing::Style style{syntax_ == "intel" ? Syntax::intel : Syntax::att, !is_direct_};
        std::vector<Listing> listings;
        std::size_t failures = 0;
        for (const Request& request : requests) {
            const std::string& name = request.call.function.name;
            try {
                listings.push_back(write_listing(bridge_for(request, from, target, namer), style, listings.size() + 1));
            } catch (const InputError& error) {
                listings.push_back({name, error.what()});
                if (failures++ == 0)
                    fmt::print(stderr, "convoke: cannot emit {}: {}\n", printable(name), printable(error.what()));
            }
        }
        if (failures > 1) fmt::print(stderr, "convoke: the result lists {} more.\n", failures - 1);
        if (output_.format == "json") {
            output_.write(file_json(listings, target));
        } else if (listings.size() > 1 || failures == 0) {
            output_.write(file_text(listings, target));
        }
        return failures == 0 ? ExitStatus::all_is_well : ExitStatus::bad_input;
    }

private:
    void check_options(const Target& target) const {
        if (role_ != "adapter" && (!from_.empty() || callee_.is_given()))
            throw InputError(
                "a second source, --from and the --callee- options describe an adapter. Use --as adapter.");
        if (!from_.empty() && !callee_.source.empty())
            throw InputError("--from and the first of two sources both say how the adapter is called. Give one.");
        if (!syntax_.empty() && !is_x86(target.architecture))
            throw InputError(fmt::format("{} has one syntax. Leave out --syntax, which is for x86.", target.name));
        if (!name_.empty() && name_ != identifier_for(name_))
            throw InputError(fmt::format("--name '{}' is no C name. Use letters, digits and underscores.", name_));
    }

    [[nodiscard]] std::vector<Request> read_requests(const Target& target) const {
        const Source source = source_options_.read(source_);
        std::vector<Request> requests;
        if (!callee_.is_given()) {
            for (Declaration& function : import_source(source, selection_, target))
                requests.push_back({plan_call(std::move(function))});
            return requests;
        }
        std::vector<Declaration> callers = import_side("caller", source, selection_, target);
        std::vector<Declaration> callees =
            callee_.import(source_, source, source_options_, selection_, callee_.resolve(target_, compiler_));
        DiffReport report = diff_functions(std::move(callers), std::move(callees), !callee_.varargs.empty());
        for (Diff& pair : report.pairs) requests.push_back({std::move(pair.callee), std::move(pair.caller)});
        for (Declaration& function : report.failed) requests.push_back({{.function = std::move(function)}});
        for (const std::string& name : report.only_caller)
            requests.push_back({{.function = {.name = name, .error = "the callee's side does not declare it."}}});
        return requests;
    }

    Bridge bridge_for(const Request& request, Convention from, const Target& target, Namer& namer) const {
        if (role_ == "caller") return caller_of(request.call, namer);
        if (role_ == "callee") return callee_of(request.call, namer);
        const Call& given = request.expected ? *request.expected : request.call;
        const bool is_declared = request.expected && from_.empty();
        return adapter_between(is_declared ? given : in_convention(given, from, target), request.call, namer);
    }

    std::string source_;
    std::string role_;
    std::string from_;
    std::string name_;
    std::string target_;
    std::string compiler_;
    std::string syntax_;
    bool is_direct_ = false;
    Selection selection_;
    SourceOptions source_options_;
    CalleeOptions callee_;
    OutputOptions output_;
};

const Registration<Emit> emit_command("emit", "Commented assembly: a caller, a callee's skeleton, or an adapter",
                                      "convoke emit 'int __stdcall f(int a, double b)' --as callee --target win32");

}  // namespace
}  // namespace convoke::cli

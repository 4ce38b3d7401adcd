// Listings for random signatures, between compiled code and the harness's probe, in every convention.
// CONVOKE_EMIT_CASES and CONVOKE_EMIT_SEED make a longer run, which takes in every compiler's rows.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <deque>

#include "commands/emit/adapter.hpp"
#include "commands/emit/listing.hpp"
#include "common/input_error.hpp"
#include "emit/objects.hpp"
#include "harness/engines/form.hpp"
#include "harness/engines/orders.hpp"
#include "harness/proof.hpp"
#include "harness/trial.hpp"

namespace convoke::testing {
namespace {

using namespace harness;
using namespace listing;

std::size_t setting(const char* name, std::size_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoul(text) : otherwise;
}

bool is_documented_limit(std::string_view message, const Call& defined, const Call& called) {
    const auto says = [&](std::string_view words) { return message.find(words) != message.npos; };
    const Signature& signature = defined.function.signature;
    const bool is_custom = signature.custom != nullptr || called.function.signature.custom != nullptr;
    return says("is a C++ object") ||
           (says("how many variadic arguments") && signature.named_count == signature.params.size()) ||
           (is_custom && (says("cannot keep") || says("no register free")));
}

/// A call that passes through listings.
struct Route {
    std::size_t subject;
    std::string name;
    Trial trial;
};

/// The listings of one batch, and the calls that try them.
class Routes {
public:
    explicit Routes(const Batch& batch) : batch_(batch), target_(batch.row->target), random_(batch.options.variant) {
        for (std::size_t index = 0; index < batch.subjects.size(); ++index) {
            const Subject& subject = batch.subjects[index];
            if (!subject.call.is_lowered()) continue;
            const Form& own = forms_.emplace_back(own_form(subject));
            const Form* other = other_form(subject);
            const Form* custom = keep(custom_form(target_, subject, random_));
            add(index, Role::callee, &own, nullptr);
            add(index, Role::callee, nullptr, &own);
            add(index, Role::adapter, nullptr, other != nullptr ? other : &own);
            add(index, Role::adapter, other != nullptr ? other : &own, nullptr);
            if (custom == nullptr) continue;
            const Role role = random_() % 2 == 0 ? Role::callee : Role::adapter;
            add(index, role, &own, custom);
            if (custom->has_callbacks) add(index, role, custom, &own);
        }
    }

    [[nodiscard]] std::string text(Syntax syntax) const {
        std::vector<Listing> listings;
        listings.reserve(bridges_.size());
        for (const Bridge& bridge : bridges_) listings.push_back(write_listing(bridge, {syntax}, listings.size()));
        return file_text(listings, target_);
    }

    std::vector<Route> routes;
    /// Continues the program's table of symbols.
    std::string table = ".data\n";

private:
    const Form* keep(std::optional<Form> form) { return form ? &forms_.emplace_back(std::move(*form)) : nullptr; }

    const Form* other_form(const Subject& subject) {
        const std::vector<Dialect> dialects = dialects_on(target_);
        const Dialect& dialect = dialects[random_() % dialects.size()];
        const bool lacks_vfp = target_.float_abi == FloatAbi::soft && batch_.row->keyword.empty();
        return dialect.convention == Convention::aapcs_vfp && lacks_vfp ? nullptr : keep(form_in(dialect, subject));
    }

    [[nodiscard]] static Call call_in(const Form* form, const Subject& subject, std::string symbol) {
        Call call = subject.call;
        call.symbol = std::move(symbol);
        if (form == nullptr) return call;
        call.function.signature = form->signature;
        call.plan = form->sending;
        call.plan.facts.preserved = form->receiving.facts.preserved;
        return call;
    }

    /// A null form stands for compiled code, and any other for the probe. A skeleton's body is a caller.
    void add(std::size_t index, Role role, const Form* from, const Form* to) {
        const Subject& subject = batch_.subjects[index];
        const std::string entry = fmt::format("entry_{}", attempts_++);
        const Call defined = call_in(from, subject, entry);
        const Call called =
            call_in(to, subject, to != nullptr ? "probe_receive" : fmt::format("callee_{}", subject.number));
        std::vector<Bridge> made;
        try {
            if (role == Role::adapter) {
                made = {adapter_between(defined, called, namer_)};
            } else {
                made = {caller_of(called, namer_), callee_of(defined, namer_)};
                made[1].called.symbol = made[0].defined.symbol;
            }
            for (const Bridge& bridge : made) compile(bridge, {});
        } catch (const InputError& error) {
            if (is_documented_limit(error.what(), defined, called)) return;
            throw;
        }
        bridges_.insert(bridges_.end(), made.begin(), made.end());
        const auto name = [](const Form* form) {
            return form == nullptr ? "compiled code" : form->name.empty() ? describe_places(*form) : form->name;
        };
        routes.push_back(
            {index,
             fmt::format("{}, {} from {} to {}", entry, role == Role::adapter ? "an adapter" : "a callee and a caller",
                         name(from), name(to)),
             {*batch_.row, subject, Program::callee(batch_.subjects.size()) + static_cast<std::uint32_t>(routes.size()),
              Program::caller(index), from != nullptr ? &from->sending : nullptr,
              to != nullptr ? &to->receiving : nullptr}});
        table += fmt::format(".dc.a {}\n", entry);
    }

    const Batch& batch_;
    const Target& target_;
    std::minstd_rand random_;
    std::deque<Form> forms_;
    std::vector<Bridge> bridges_;
    Namer namer_;
    std::size_t attempts_ = 0;
};

/// Returns the object's bytes.
std::string assemble(const ScratchFolder& folder, const std::string& text) {
    folder.write("listing.s", text);
    const Outcome outcome = run({"sh", "-c", assembler_in(text) + " listing.s"}, {.folder = folder.path()});
    if (outcome.status != 0 || !outcome.err.empty()) throw std::runtime_error(outcome.err.substr(0, 2000));
    std::string object = read_file(folder / "listing.o");
    // COFF's header has the time.
    return object.erase(4, 4);
}

std::vector<Verdict> judge_listings(const Batch& given) {
    Row row = *given.row;
    Batch batch = given;
    batch.row = &row;
    const Routes routes(batch);
    const ScratchFolder folder;
    const std::string object = assemble(folder, routes.text(Syntax::att));
    if (is_x86(row.target.architecture)) {
        EXPECT_TRUE(assemble(folder, routes.text(Syntax::intel)) == object) << "the two syntaxes differ";
    }
    const bool is_elf = row.target.system == System::gnu_linux || row.target.system == System::bare_metal;
    // Arm's unwind entries name these, and nothing here throws.
    folder.write("more.s", routes.table +
                               ".weak __aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1\n"
                               "__aeabi_unwind_cpp_pr0: __aeabi_unwind_cpp_pr1:\n" +
                               (is_elf ? "" : transplant(folder / "listing.o", row.target.architecture)));
    if (is_elf) row.link.insert(row.link.find(" cases.o"), " " + folder / "listing.o");
    row.link = fmt::format("cat {} >>symbols.s\n{}", folder / "more.s", row.link);
    const Program program(batch);

    std::vector<Script> scripts;
    scripts.reserve(routes.routes.size());
    for (const Route& route : routes.routes) scripts.push_back(route.trial.script());
    const std::vector<Bytes> reports = program.run(scripts);
    std::vector<Verdict> verdicts(batch.subjects.size());
    for (std::size_t place = 0; place < reports.size(); ++place) {
        const auto& [index, name, trial] = routes.routes[place];
        const bool is_whole = reports[place].size() == scripts[place].report_size;
        const std::string fault = is_whole ? trial.check(reports[place]) : "it crashes";
        if (fault.empty()) {
            verdicts[index].tried.emplace_back("route");
        } else if (try_all(program, batch, {&index, 1}, Trial::of_compiler)[index].empty()) {
            // No listing suits a compiler whose own caller and callee disagree.
            verdicts[index].other += fmt::format("{}: {}\n", name, fault);
        }
    }
    return verdicts;
}

std::vector<std::string> row_names() {
    std::vector<std::string> names;
    for (const Target& target : targets) {
        const bool is_long = std::getenv("CONVOKE_EMIT_CASES") != nullptr;
        // Clang has a parser of its own for each instruction set, and only here would one go untried.
        const bool takes_all = is_long || target.architecture == Architecture::riscv64;
        for (const Row& row :
             rows_matching(fmt::format("{}/{}/*", target.name, takes_all ? "*" : name_of(target.compiler))))
            names.push_back(row.name);
    }
    return names;
}

class RandomListings : public ::testing::TestWithParam<std::string> {};

TEST_P(RandomListings, CarryEveryValue) {
    static const std::vector<Row> rows = rows_matching("!(deduced/*)");
    Row row = *std::ranges::find(rows, GetParam(), &Row::name);
    row.judge = judge_listings;
    // A listing may preserve more than it must.
    row.machine.clobbered = {};
    const std::size_t count = setting("CONVOKE_EMIT_CASES", 12);
    const std::size_t seed = setting("CONVOKE_EMIT_SEED", 0) +
                             static_cast<std::size_t>(&*std::ranges::find(rows, GetParam(), &Row::name) - rows.data());
    const Language language = row.features.cxx && seed % 2 == 0 ? Language::cxx : Language::c;

    Proof proof;
    judge(row, {language, false, static_cast<std::uint32_t>(seed + 1)}, generate(row.features, language, seed, count),
          proof);
    for (const Finding& finding : proof.failures) ADD_FAILURE() << describe(row, finding);
    EXPECT_GE(proof.tried["route"], 2 * count);
    RecordProperty("routes", static_cast<int>(proof.tried["route"]));
}

INSTANTIATE_TEST_SUITE_P(Rows, RandomListings, ::testing::ValuesIn(row_names()),
                         [](const auto& row) { return identifier_for(row.param); });

}  // namespace
}  // namespace convoke::testing

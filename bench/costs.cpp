// What plans and callbacks cost to make and to keep.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <span>

#include "libffi.hpp"
#include "support/process.hpp"
#include "timing.hpp"

namespace convoke::bench {
namespace {

void ignore(void* /*result*/, void* const* /*args*/, void* /*user*/) {}

long resident_bytes() {
    long total = 0;
    long resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return resident * getpagesize();
}

void report_new_signatures() {
    std::map<std::string, Loop> loops;
    for (Subject& subject : subjects()) {
        std::vector<const convoke_type*> params;
        DataType::collect(subject.params, params);
        loops[subject.name] = [&subject, params](long count) {
            alignas(64) std::byte result[64];
            while (count-- > 0) {
                convoke_plan* plan = nullptr;
                convoke_plan_new(CONVOKE_DEFAULT, subject.result.get(), params.data(), params.size(), &plan);
                convoke_call(plan, subject.function, result, subject.args.data());
                convoke_plan_free(plan);
            }
        };
    }
    double log_mean = 0;
    double worst = 0;
    for (const auto& [name, time] : time_together(loops)) {
        log_mean += std::log(time) / shape_count;
        worst = std::max(worst, time);
    }
    fmt::print("\nnew signature, its first call, and freeing it: {:.0f} ns (worst shape {:.0f} ns)\n",
               std::exp(log_mean), worst);

    std::vector<double> firsts(31);
    for (double& first : firsts)
        first = std::stod(testing::run({std::filesystem::read_symlink("/proc/self/exe"), "first-call"}).out);
    std::ranges::sort(firsts);
    fmt::print("the first in a process: {:.1f} us (median of {})\n", firsts[firsts.size() / 2] / 1000, firsts.size());
}

void report_callbacks(const std::vector<Libffi>& libraries) {
    Subject& subject = subjects().front();
    const CallPlan plan = CallPlan::make(subject.result, subject.params).value();
    const auto make_callback = [&] {
        convoke_callback* callback = nullptr;
        convoke_callback_new(plan.get(), ignore, nullptr, &callback);
        return callback;
    };
    const auto closure_maker = [&](const Libffi& library) {
        return [&library, &subject, cif = library.cif_for(subject)] {
            void* closure = nullptr;
            library.new_closure(cif, subject, &closure);
            return closure;
        };
    };

    std::map<std::string, Loop> loops;
    std::map<std::string, std::function<void()>> makers;
    const auto add = [&](const std::string& name, const auto& make, auto free) {
        makers[name] = make;
        loops[name] = [=](long count) {
            while (count-- > 0) free(make());
        };
    };
    add("convoke", make_callback, convoke_callback_free);
    const CallPlan foreign_plan = CallPlan::make(subject.result, subject.params, {.convention = foreign}).value();
    const auto make_adapter = [&] {
        convoke_callback* adapter = nullptr;
        convoke_adapter_new(plan.get(), foreign_plan.get(), subject.foreign_function, nullptr, &adapter);
        return adapter;
    };
    add("adapter", make_adapter, convoke_callback_free);
    for (const Libffi& library : libraries) add(library.name, closure_maker(library), library.closure_free);

    fmt::print("\na callback: ns to create and free; bytes each with a million alive\n");
    for (const auto& [name, time] : time_together(loops)) {
        constexpr long million = 1'000'000;
        const long before = resident_bytes();
        for (long i = 0; i < million; ++i) makers[name]();
        fmt::print("  {:10}{:8.1f}{:8.1f}\n", name, time, static_cast<double>(resident_bytes() - before) / million);
    }
}

/// Prepares `count` signatures of ten parameters, the first of which is `first`. They last until the process ends.
std::span<ffi_cif> prepare_many(const Libffi& library, ffi_type* first, std::size_t count) {
    static ffi_type kinds[] = {{1, 1, FFI_TYPE_SINT8, nullptr},
                               {4, 4, FFI_TYPE_SINT32, nullptr},
                               {8, 8, FFI_TYPE_DOUBLE, nullptr},
                               {8, 8, FFI_TYPE_POINTER, nullptr}};
    const std::span cifs(new ffi_cif[count], count);
    for (std::size_t number = 0; number < count; ++number) {
        auto** params = new ffi_type*[10]{first};
        for (std::size_t i = 0; i < 9; ++i) params[i + 1] = &kinds[number >> 2 * i & 3];
        library.prep_cif(&cifs[number], FFI_DEFAULT_ABI, 10, &kinds[1], params);
    }
    return cifs;
}

/// In a process of its own, because a signature keeps its row.
void report_full_table(const std::vector<Libffi>& libraries) {
    static ffi_type filler{2, 2, FFI_TYPE_UINT16, nullptr};
    static ffi_type scalar{4, 4, FFI_TYPE_FLOAT, nullptr};
    static ffi_type* members[] = {&scalar, &scalar, nullptr};
    static ffi_type pair{0, 0, FFI_TYPE_STRUCT, members};
    alignas(64) static std::byte room[64];
    fmt::print("\nns once the drop-in's table is full\n{:44}", "");
    for (const Libffi& library : libraries) {
        prepare_many(library, &filler, 33'000);
        fmt::print("{:>10}", library.name);
    }
    const auto report = [&](const std::string& title, const auto& loop_for) {
        std::map<std::string, Loop> loops;
        for (const Libffi& library : libraries) loops[library.name] = loop_for(library);
        const std::map<std::string, double> times = time_together(loops);
        fmt::print("\n  {:42}", title);
        for (const Libffi& library : libraries) fmt::print("{:10.1f}", times.at(library.name));
    };
    for (Subject& subject : subjects()) {
        report("call " + subject.name, [&](const Libffi& library) {
            return [&, cif = library.cif_for(subject)](long count) {
                while (count-- > 0) library.call(cif, subject.function, room, subject.args.data());
            };
        });
        report("closure " + subject.name, [&](const Libffi& library) {
            void* closure = nullptr;
            return [&, code = library.new_closure(library.cif_for(subject), subject, &closure)](long count) {
                subject.call_repeatedly(code, count);
            };
        });
    }
    for (const std::size_t total : {4'000U, 100'000U}) {
        for (ffi_type* first : {&scalar, &pair}) {
            report(fmt::format("{} in turn, {}", total, first == &pair ? "with a struct" : "of scalars"),
                   [&](const Libffi& library) {
                       return
                           [&, cifs = prepare_many(library, first, total), next = std::size_t{0}](long count) mutable {
                               std::array<void*, 10> args{};
                               args.fill(room);
                               while (count-- > 0) library.call(&cifs[next++ % cifs.size()], [] {}, room, args.data());
                           };
                   });
        }
    }
    fmt::print("\n");
}

[[gnu::noinline]] void throw_unrelated() { throw 1; }

double time_throw() {
    const Loop loop = [](long count) {
        while (count-- > 0) {
            try {
                throw_unrelated();
            } catch (int) {  // NOLINT(bugprone-empty-catch)
            }
        }
    };
    return time_together({{"throw", loop}})["throw"];
}

void report_throw() {
    const double before = time_throw();
    constexpr convoke_kind kinds[] = {CONVOKE_I8,  CONVOKE_U8,  CONVOKE_I16, CONVOKE_U16, CONVOKE_I32,
                                      CONVOKE_U32, CONVOKE_I64, CONVOKE_F32, CONVOKE_F64, CONVOKE_I128};
    std::vector<CallPlan> plans;
    int compiled_count = 0;
    for (int number = 0; number < 100'000; ++number) {
        std::vector<DataType> params;
        for (int digits = number; digits != 0; digits /= 10) params.emplace_back(kinds[digits % 10]);
        plans.push_back(CallPlan::make(CONVOKE_I32, params).value());
        if (plans.back().compile() == CONVOKE_OK) ++compiled_count;
    }
    const double after = time_throw();
    fmt::print(
        "\nan unrelated throw: {:.0f} ns; after 100,000 signatures, of which {} were compiled: {:.0f} ns ({:.2f}x)\n",
        before, compiled_count, after, after / before);
}

int add(int left, int right) { return left + right; }

void report_first_call() {
    int value = 1;
    void* args[] = {&value, &value};
    // The clock's own first use is not ours.
    std::ignore = std::chrono::steady_clock::now();
    const auto start = std::chrono::steady_clock::now();
    const convoke_type* params[] = {convoke_scalar(CONVOKE_I32), convoke_scalar(CONVOKE_I32)};
    convoke_plan* plan = nullptr;
    convoke_plan_new(CONVOKE_DEFAULT, params[0], params, 2, &plan);
    convoke_call(plan, reinterpret_cast<void (*)()>(add), &value, args);
    fmt::print("{}\n", std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
}

}  // namespace
}  // namespace convoke::bench

/// The arguments are libffi libraries, as NAME=PATH.
int main(int argc, char** argv) try {
    using namespace convoke::bench;
    if (argc == 2 && argv[1] == std::string_view("first-call")) {
        report_first_call();
    } else if (argc > 2 && argv[1] == std::string_view("full-table")) {
        report_full_table(std::vector<Libffi>(argv + 2, argv + argc));
    } else {
        std::vector<std::string> command{std::filesystem::read_symlink("/proc/self/exe"), "full-table"};
        command.insert(command.end(), argv + 1, argv + argc);
        if (argc > 1) fmt::print("{}", convoke::testing::run(command).out);
        report_new_signatures();
        report_callbacks(std::vector<Libffi>(argv + 1, argv + argc));
        report_throw();
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}

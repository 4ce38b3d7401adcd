// The runtime's rows are the compilers' rows, with an engine linked in.
#include "harness/engines/deduction.hpp"
#include "harness/engines/episodes.hpp"
#include "harness/rows/family.hpp"

namespace convoke::harness {
namespace {

std::vector<Row> rows();
const RowTable table(rows);

std::string convention_in(const Row& row) { return row.name.substr(row.name.rfind('/') + 1); }

/// Whether the row's code is among what the platform's runtime is tried against.
bool runs_on(const Row& row, const Platform& platform) {
    const Target& host = platform.target;
    if (row.target.architecture != host.architecture) return false;
    if (convention_in(row) == "aapcs-vfp" && !executes(host, Convention::aapcs_vfp)) return false;
    if (row.target.compiler == Compiler::msvc) {
        return host.system == System::windows || (host.name == "x86_64-linux-gnu" && convention_in(row) != "sysv64");
    }
    // On Windows, Clang stands in for Microsoft's compiler.
    return row.target.name == host.name && (host.system != System::windows || row.target.compiler == Compiler::gcc);
}

/// Whether the signature's types and two plans of it may not fit firmware's pool of 8 KB.
bool strains_pool(const Call& call) {
    // In units of about 110 bytes. A class is described twice: its members, and then itself.
    std::size_t units = call.function.signature.params.size();
    std::set<const Type*> seen;
    contains(call, [&](const Type& type) {
        if (seen.insert(&type).second)
            units += type.traits.is_cxx ? 4U : type.is_record() ? 2U : type.element != nullptr ? 1U : 0U;
        return false;
    });
    return units > 50;
}

Row engine_row(Row row, const Platform& platform, Client client) {
    row.name = fmt::format("{}/{}/{}/{}", client == Client::c_api ? "runtime" : "libffi", platform.target.name,
                           name_of(row.target.compiler), convention_in(row));
    if (row.target.name == "i686-windows-msvc" && row.features.cxx) {
        // Wine needs the real thing, not ELF.
        row.compile =
            "clang-19 --target=i686-pc-windows-msvc $FLAGS -mavx -mno-stack-arg-probe -mllvm -fast-isel=false "
            "-c $SOURCE -o cases.o";
    }
    if (platform.target.system == System::bare_metal) {
        row.excuse = [others = row.excuse](const Call& call) {
            return strains_pool(call) ? "it may not fit the firmware's pool" : others(call);
        };
    }
    add_engine_commands(row, platform);
    // A callback may preserve more than it must.
    row.machine.clobbered = {};
    row.count = 100;
    row.judge = [=](const Batch& batch) { return judge_engine(platform, client, batch); };
    row.gaps = [=](const Tally& tally) { return gaps_in(platform, client, row, tally); };
    return row;
}

/// Only what an `ffi_type` can describe.
Row libffi_row(Row row, const Platform& platform) {
    Features& features = row.features;
    features.floats = scalars({"long double"});
    features.cxx = features.unions = features.bit_fields = features.packed = features.empty = features.flexible = false;
    features.max_align = 0;
    features.vectors.clear();
    // There libffi takes a variadic call for a fixed one, where compilers drop the keyword.
    if (row.target.architecture == Architecture::x86_32 && !row.keyword.empty()) features.variadics = false;
    if (convention_in(row) == "sysv64" || convention_in(row) == "aapcs64") {
        features.vectors = {vector_of("int", 8), vector_of("float", 8), vector_of("float", 16), vector_of("short", 16)};
    }
    return engine_row(row, platform, Client::libffi);
}

bool libffi_has(const Row& row, const Platform& platform) {
    return platform.target.system == System::gnu_linux && row.target == platform.target &&
           convention_in(row).find("regparm") == std::string::npos;
}

bool deduces_on(const Row& row, const Platform& platform) {
    return row.target.name == platform.target.name && runs_on(row, platform) &&
           convention_in(row) == name_of(conventions_of(row.target).front());
}

std::vector<Row> rows() {
    std::vector<Row> rows;
    for (const RowTable* other = RowTable::first; other != nullptr; other = other->next) {
        if (other == &table) continue;
        for (const Row& row : other->make_rows()) {
            for (const Platform& platform : platforms()) {
                if (runs_on(row, platform)) rows.push_back(engine_row(row, platform, Client::c_api));
                if (deduces_on(row, platform)) rows.push_back(deduction_row(row, platform));
                if (libffi_has(row, platform)) rows.push_back(libffi_row(row, platform));
            }
        }
    }
    return rows;
}

}  // namespace
}  // namespace convoke::harness

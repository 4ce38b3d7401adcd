#include "binary/code/x86_meaning.hpp"

#include <array>
#include <unordered_map>

#include "binary/code/lift.hpp"

namespace convoke::binary {
namespace {

Form form_of(std::string_view word, const Opcode& opcode) {
    using enum Form;
    if (starts_with_any(word, {"nop", "endbr", "prefetch", "vzeroupper", "fnop"})) return nothing;
    if (opcode.facts.isTrap() || is_one_of(word, {"int3", "hlt", "ud1"})) return trap;
    if (is_one_of(word, {"syscall", "sysenter", "int"})) return system_call;
    if (opcode.address_operands > 0 && opcode.name.size() == 5 &&
        starts_with_any(opcode.name, {"MOVS", "STOS", "LODS", "SCAS", "CMPS"})) {
        return string;
    }
    if (is_one_of(word.substr(word.starts_with('v') ? 1 : 0),
                  {"mov", "movabs", "movzx", "movsx", "movsxd", "cdqe", "movd", "movq", "movss", "movsd", "movaps",
                   "movapd", "movups", "movupd", "movdqa", "movdqu"})) {
        return move;
    }
    if (word.starts_with("cmov")) return select;
    if (is_one_of(word, {"xor", "imul", "neg", "not", "inc", "dec"})) return mixing;
    if (is_one_of(word, {"test", "div", "idiv", "mul", "shr", "sar", "popcnt", "lzcnt", "bsr", "bswap"}))
        return demanding;
    if (starts_with_any(word, {"cvtsi2", "vcvtsi2"})) return demanding;
    if (is_one_of(word, {"push", "pushfd", "pushfq"})) return push;
    if (is_one_of(word, {"pop", "popfd", "popfq"})) return pop;
    static const std::unordered_map<std::string_view, Form> others{
        {"lea", address}, {"leave", leave}, {"xchg", exchange},  {"add", add},    {"sub", subtract},
        {"and", bit_and}, {"or", bit_or},   {"shl", shift_left}, {"cmp", compare}};
    const auto found = others.find(word);
    return found != others.end() ? found->second : plain;
}

std::uint8_t memory_size_of(std::string_view sample) {
    constexpr std::array<std::pair<std::string_view, std::uint8_t>, 8> sizes{{{" byte ptr", 1},
                                                                              {" word ptr", 2},
                                                                              {" dword ptr", 4},
                                                                              {" qword ptr", 8},
                                                                              {" tbyte ptr", 10},
                                                                              {" xmmword ptr", 16},
                                                                              {" ymmword ptr", 32},
                                                                              {" zmmword ptr", 64}}};
    for (const auto& [name, size] : sizes) {
        if (sample.find(name) != sample.npos) return size;
    }
    return 1;
}

std::uint8_t float_size_of(std::string_view word, std::uint8_t memory_size) {
    if (is_one_of(word, {"fld", "fadd", "fsub", "fsubr", "fmul", "fdiv", "fdivr", "fcom", "fcomp"})) {
        return memory_size >= 4 ? memory_size : 0;
    }
    if (word.starts_with('v')) word.remove_prefix(1);
    if (starts_with_any(word, {"mov", "broadcast", "p", "cvtsi", "cvtusi"})) return 0;
    if (word.starts_with("cvt")) word = word.substr(0, word.find('2'));
    return word.ends_with("ss") ? 4 : word.ends_with("sd") ? 8 : 0;
}

std::int8_t x87_change_of(std::string_view word) {
    if (is_one_of(word, {"fldcw", "fldenv"})) return 0;
    if (starts_with_any(word, {"fld", "fild", "fbld", "fptan", "fsincos", "fxtract"})) return 1;
    if (is_one_of(word, {"fcompp", "fucompp"})) return -2;
    const bool pops = (word.starts_with('f') && word.ends_with('p') && word != "fnop") ||
                      is_one_of(word, {"fcompi", "fucompi", "fpatan", "fyl2x", "fyl2xp1"});
    return pops ? -1 : 0;
}

}  // namespace

Meaning meaning_of(const Opcode& opcode) {
    std::string_view word = std::string_view(opcode.sample).substr(0, opcode.sample.find(' '));
    Meaning meaning{.form = form_of(word, opcode), .memory_size = memory_size_of(opcode.sample)};
    meaning.float_size = float_size_of(word, meaning.memory_size);
    meaning.x87_change = x87_change_of(word);
    meaning.is_signed = starts_with_any(word, {"movsx", "cdqe"});
    if (word.starts_with('v')) word.remove_prefix(1);
    meaning.cancels_itself =
        is_one_of(word, {"sub", "sbb"}) ||
        starts_with_any(word, {"xor", "pxor", "psub", "pcmpeq", "pcmpgt", "andn", "pandn", "pternlog"});
    meaning.merges =
        starts_with_any(word, {"cvtsi2", "cvtusi2", "cvtss2sd",  "cvtsd2ss",  "cvtpi2",    "sqrts",   "rsqrts",
                               "rcps",   "rounds",  "rndscales", "movlp",     "movhp",     "movhlps", "movss",
                               "movsd",  "pinsr",   "palignr",   "punpcklbw", "punpcklwd", "punpckh", "unpckh"});
    return meaning;
}

}  // namespace convoke::binary

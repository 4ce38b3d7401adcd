#include "report/machine.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "declaration/places.hpp"

namespace convoke {

Machine machine_of(const Target& target) {
    using enum Architecture;
    Machine machine{architecture_facts(target.architecture), "optimised code often keeps no frame pointer"};
    if (target.architecture == x86_64 && target.system == System::windows)
        machine.caveat = "Windows unwinds by tables, so most code keeps no such chain";
    if (target.architecture == arm64) machine.caveat = "locals may lie between the saved pair and the arguments";
    if (target.architecture != arm32) return machine;

    const bool is_gcc = target.compiler == Compiler::gcc;
    // Debian's GCC writes Thumb code for hard float, and Arm code for soft float.
    if (target.system == System::bare_metal || (is_gcc && target.float_abi == FloatAbi::hard)) {
        if (is_gcc) machine.caveat = "where there are locals, GCC points r7 below them, not at the saved r7";
        return machine;
    }
    machine.frame_pointer = "r11";
    machine.prologue = is_gcc ? "push {r11, lr}; add r11, sp, #4" : "push {r11, lr}; mov r11, sp";
    machine.epilogue = "pop {r11, lr}";
    machine.frame_offset = is_gcc ? -4 : -8;
    return machine;
}

std::string Machine::frame_address(std::int64_t stack) const {
    return address_name(frame_pointer, stack - frame_offset, architecture);
}

std::string Machine::move_stack(std::int64_t bytes) const {
    const std::string_view verb = bytes < 0 ? "sub" : "add";
    const std::int64_t count = std::abs(bytes);
    // Every multiple of 4 below this fits the immediates of Arm, Thumb and RISC-V.
    const bool is_small = count < 1024;
    switch (architecture) {
    case Architecture::arm32:
    case Architecture::arm64:
        if (is_small) return fmt::format("{} sp, sp, #{}", verb, count);
        return fmt::format("ldr {0}, ={1}; {2} sp, sp, {0}", word == 4 ? "r12" : "x16", count, verb);
    case Architecture::riscv64:
        return is_small ? fmt::format("addi sp, sp, {}", bytes) : fmt::format("li t0, {}; add sp, sp, t0", bytes);
    case Architecture::x86_32:
    case Architecture::x86_64: break;
    }
    return fmt::format("{} {}, {}", verb, stack_pointer, count);
}

std::uint32_t reserved_bytes(const Call& call) {
    const Plan& plan = call.plan;
    if (machine_of(call.function.target).pushes_arguments()) return plan.stack_bytes;
    return align_up(plan.stack_bytes, std::max<std::uint32_t>(plan.facts.stack_align, 1));
}

std::uint32_t caller_pops(const Call& call) { return reserved_bytes(call) - call.plan.callee_pops; }

std::string return_instruction(const Call& call) {
    const Machine machine = machine_of(call.function.target);
    const std::uint32_t pops = call.plan.callee_pops;
    if (pops == 0) return std::string(machine.ret);
    // The operand of `ret` has 16 bits.
    if (pops > UINT16_MAX) return fmt::format("pop ecx; {}; jmp ecx", machine.move_stack(pops));
    return fmt::format("{} {}", machine.ret, pops);
}

std::string constant_name(const Call& call) {
    const Register reg = call.plan.constant->reg;
    const Architecture architecture = call.function.target.architecture;
    return architecture == Architecture::x86_64 && reg.number == x86::ax ? "al" : register_name(reg, architecture);
}

}  // namespace convoke

#pragma once

#include "report/listing/stub.hpp"

/// How each target's assembler wants things written.
namespace convoke::listing {

using Lines = std::vector<std::string>;

/// The mnemonic, padded, and the operands.
std::string spell(std::string_view mnemonic, std::string_view operands);

/// Quoted where it must be. Throws InputError for a name that assemblers do not agree on.
std::string spell_symbol(const std::string& symbol, const Target& target);

/// A label that stays out of the symbol table.
std::string local_label(std::string_view name, const Target& target);

/// An operand in memory: `[ebp + 8]`, `8(%ebp)`, `[x29, #8]`.
std::string spell_address(Register base, std::string_view offset, const Target& target, Style style);

/// The instructions for a call by symbol, where `call` is the stub's and `run` holds it.
/// `label` is free for them to use.
Lines spell_call(const Bridge& bridge, const Stub& stub, const Run& run, const Instruction& call,
                 const std::string& label, Style style);

/// Which of Arm 32's VFP registers the code names. The upper bank is d16 to d31.
enum class Floats : std::uint8_t { none, lower_bank, upper_bank };
Floats floats_of(const Stub& stub);

/// What stands before and after a function's instructions, and before and after a file's functions.
Lines open_function(const Bridge& bridge);
Lines close_function(const Bridge& bridge);
/// Intel syntax holds for the instructions alone, because it takes many names for its own words.
Lines open_syntax(const Target& target, Style style);
Lines close_syntax(const Target& target, Style style);
Lines open_file(const Target& target, Floats floats);
Lines close_file(const Target& target);

/// The command that assembles a file with these symbols, up to the file's name.
std::string assembler_command(const Target& target, std::span<const std::string> symbols);

}  // namespace convoke::listing

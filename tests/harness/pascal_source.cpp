#include "harness/pascal_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/batch.hpp"
#include "harness/target/protocol.h"

namespace convoke::harness {
namespace {

/// The compiler demands the first four types of any system unit.
constexpr std::string_view system_unit = R"(unit system;
{{$optimization {optimization}}}
interface
type
  hresult = longint;
  tguid = record a, b, c, d: longint end;
  jmp_buf = record a: longint end;
  texceptaddr = record a: longint end;
implementation
type
  bytes = array[0..{size}] of byte;
  pdword = ^longword;
var shared: bytes; external name 'shared_';
procedure keep(const value; size: longword);
var i: longword;
begin
  for i := 1 to size do shared[{kept} + pdword(@shared[{kept_size}])^ + i - 1] := bytes((@value)^)[i - 1];
  inc(pdword(@shared[{kept_size}])^, size)
end;
procedure keep_wide(value: int64); begin keep(value, 8) end;
)";

constexpr std::string_view clobber =
    " asm xorl %eax, %eax; xorl %ecx, %ecx; xorl %edx, %edx; xorl %ebx, %ebx; xorl %esi, %esi; xorl %edi, %edi"
    " end ['eax', 'ecx', 'edx', 'ebx', 'esi', 'edi'];";

std::string scalar_name(const Type& type) {
    if (type.kind == Kind::pointer) return "pointer";
    if (type.kind == Kind::boolean) return "boolean";
    if (type.kind == Kind::floating) return type.size == 4 ? "single" : type.size == 8 ? "double" : "extended";
    const bool is_signed = type.kind == Kind::signed_integer;
    if (type.size == 1) return is_signed ? "shortint" : "byte";
    if (type.size == 2) return is_signed ? "smallint" : "word";
    if (type.size == 4) return is_signed ? "longint" : "longword";
    return is_signed ? "int64" : "qword";
}

/// A record has the struct's scalar members at their offsets, and bytes for all else.
std::string definition_of(const Type& type) {
    if (!type.is_record()) return scalar_name(type);
    std::string text = "packed record";
    std::uint32_t end = 0;
    const auto fill_to = [&](std::uint32_t offset) {
        if (offset > end) text += fmt::format(" b{}: array[1..{}] of byte;", end, offset - end);
    };
    for (const Field& field : type.fields) {
        const Type& member = *field.type;
        if (field.is_bit_field || member.is_record() || member.element != nullptr || field.offset() < end) continue;
        fill_to(field.offset());
        text += fmt::format(" m{}: {};", field.offset(), scalar_name(member));
        end = field.offset() + (member.format == FloatFormat::x87 ? 10 : member.size);
    }
    fill_to(type.size);
    return text + " end";
}

std::string keep(const Datum& datum, const std::string& name) {
    return datum.is_narrow() ? fmt::format(" keep_wide(ord({}));", name)
                             : fmt::format(" keep({}, {});", name, datum.type->size);
}

std::string write_subject(const Subject& subject) {
    const std::size_t number = subject.number;
    std::string types;
    // Declares the value's type as `tN_name`, and returns an expression for it in the shared block.
    const auto given = [&](const Datum& datum, const std::string& name) {
        types += fmt::format("type t{0}_{1} = {2}; p{0}_{1} = ^t{0}_{1};\n", number, name, definition_of(*datum.type));
        return fmt::format("p{}_{}(@shared[{}])^", number, name, datum.offset);
    };
    std::vector<std::string> params;
    std::vector<std::string> arguments;
    std::string callee_body;
    for (const Datum& datum : subject.params) {
        const std::string name = fmt::format("a{}", params.size());
        params.push_back(fmt::format("{1}: t{0}_{1}", number, name));
        arguments.push_back(given(datum, name));
        callee_body += keep(datum, name);
    }
    if (subject.source.clobbers) callee_body += clobber;
    std::string call = fmt::format("g{}({});", number, fmt::join(arguments, ", "));
    std::string result;
    if (subject.source.result) {
        result = fmt::format(": t{}_r", number);
        callee_body += fmt::format(" f{} := {};", number, given(subject.result, "r"));
        call = "r := " + call + keep(subject.result, "r");
    }
    // Free Pascal exports whatever name it is told to, so it is no judge of symbols.
    return types + fmt::format(
                       "{routine} f{number}({params}){result}; {convention}; public name '{symbol}';\n"
                       "begin{callee_body} end;\n"
                       "{routine} g{number}({params}){result}; {convention}; external name 'probe{number}_';\n"
                       "procedure h{number}; cdecl; public name 'caller{number}_';\n"
                       "{variable}begin {call} end;\n",
                       fmt::arg("routine", result.empty() ? "procedure" : "function"), fmt::arg("number", number),
                       fmt::arg("params", fmt::format("{}", fmt::join(params, "; "))), fmt::arg("result", result),
                       fmt::arg("convention", name_of(subject.call.plan.convention)),
                       fmt::arg("symbol", subject.call.symbol), fmt::arg("callee_body", callee_body),
                       fmt::arg("variable", result.empty() ? "" : "var r" + result + ";\n"), fmt::arg("call", call));
}

}  // namespace

SourceFile write_pascal_source(const Batch& batch) {
    std::string text = fmt::format(system_unit, fmt::arg("optimization", batch.options.optimize ? "level2" : "off"),
                                   fmt::arg("size", SHARED_SIZE), fmt::arg("kept", SHARED_KEPT),
                                   fmt::arg("kept_size", SHARED_KEPT_SIZE));
    for (const Subject& subject : batch.subjects) {
        if (subject.call.is_lowered()) text += write_subject(subject);
    }
    return {"system.pas", text + "end.\n"};
}

}  // namespace convoke::harness

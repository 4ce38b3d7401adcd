#pragma once

#include "compare/diff.hpp"

namespace convoke {

/// Puts one of the differences of `diff.comparison` into words.
Difference put_into_words(const Diff& diff, const Difference& difference);

/// Where two layouts part, in a sentence.
std::string describe_layouts(const Type& caller, const Type& callee, std::uint32_t offset);

/// A message about a callback's own call, with which callback that is.
std::string within(const Diff& callback, std::string_view message);

/// Like `describe_received`, for a sentence: names stand in quotes.
std::string quote_received(const Diff& diff, const Reading& reading);

/// The places that a reading takes its bytes from: `eax, edx`.
std::string places_read(const Reading& reading, Architecture architecture);

/// `in rdi`, `at stack +4`, `by address in rcx` or `nowhere`.
std::string whereabouts(const Value& value, Architecture architecture);

/// A value's type, as its declaration writes it.
std::string type_of(const Call& call, ValueId value);

}  // namespace convoke

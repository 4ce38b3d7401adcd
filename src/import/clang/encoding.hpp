#pragma once

#include <string>

namespace clang {
class Preprocessor;
}

namespace convoke {

/// Throws InputError, with the line, when the text is not UTF-8 and its meaning depends on what it is.
void require_plain_meaning(const std::string& text, const std::string& name);

/// Has each included header noted as read, decoded, and held to the same rule. The first failure goes to `refusal`.
void decode_headers(clang::Preprocessor& preprocessor, const std::string& encoding, std::string& refusal);

}  // namespace convoke

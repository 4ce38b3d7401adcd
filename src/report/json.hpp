#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include <string>
#include <string_view>
#include <vector>

#include "declaration/call.hpp"

namespace convoke {

/// A JSON string. Bytes that are not UTF-8 become U+FFFD.
llvm::json::Value json_text(std::string_view text);

/// Each writes a key and its value. The second writes null for an empty text.
void write_text(llvm::json::OStream& json, llvm::StringRef key, std::string_view text);
void write_text_or_null(llvm::json::OStream& json, llvm::StringRef key, std::string_view text);
void write_texts(llvm::json::OStream& json, llvm::StringRef key, const std::vector<std::string>& texts);

/// `{"schema": 1, …}` and a newline, where `write_keys` adds the other keys.
std::string json_document(llvm::function_ref<void(llvm::json::OStream&)> write_keys);

/// Writes one entry of `explain`'s `functions`, as a JSON value.
void write_call(llvm::json::OStream& json, const Call& call);

}  // namespace convoke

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

/// Writes a key and an array with an object for each item, whose keys `write_keys(json, item)` adds.
void write_objects(llvm::json::OStream& json, llvm::StringRef key, const auto& items, const auto& write_keys) {
    json.attributeArray(key, [&] {
        for (const auto& item : items) json.object([&] { write_keys(json, item); });
    });
}

/// `{"schema": 1, …}` and a newline, where `write_keys` adds the other keys.
std::string json_document(llvm::function_ref<void(llvm::json::OStream&)> write_keys);

/// The keys of a piece: its bytes, and their register or stack offset.
void write_piece(llvm::json::OStream& json, const Piece& piece, Architecture architecture);

/// The keys of a function and its Plan, or of its error.
void write_call(llvm::json::OStream& json, const Call& call);

}  // namespace convoke

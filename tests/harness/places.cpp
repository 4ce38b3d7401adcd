#include "harness/places.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <random>

namespace convoke::harness {
namespace {

/// The harness runs on x86, whose `long double` is the x87's format.
template <class From, class To>
Bytes convert(ByteSpan bytes) {
    From from{};
    std::memcpy(&from, bytes.data(), std::min(sizeof from, bytes.size()));
    const auto to = static_cast<To>(from);
    Bytes converted(sizeof to);
    std::memcpy(converted.data(), &to, sizeof to);
    return converted;
}

Bytes to_x87(ByteSpan bytes) {
    if (bytes.size() == sizeof(float)) return convert<float, long double>(bytes);
    return bytes.size() == sizeof(double) ? convert<double, long double>(bytes) : Bytes(bytes.begin(), bytes.end());
}

Bytes from_x87(ByteSpan bytes, std::size_t size) {
    if (size == sizeof(float)) return convert<long double, float>(bytes);
    return size == sizeof(double) ? convert<long double, double>(bytes) : Bytes(bytes.data(), bytes.data() + size);
}

}  // namespace

unsigned x87_count(const Plan& plan) {
    return static_cast<unsigned>(
        std::ranges::count(plan.result.pieces(), Bank::x87, [](const Piece& piece) { return piece.reg.bank; }));
}

Bytes junk(std::size_t size, std::size_t start) {
    static const Bytes supply = [] {
        Bytes bytes(SHARED_SIZE);
        std::minstd_rand random;
        for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(0x40 | (random() >> 8 & 0x3e));
        return bytes;
    }();
    return {&supply.at(start), &supply.at(start + size)};
}

std::uint64_t little_endian(ByteSpan bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
    return value;
}

std::string hex(ByteSpan bytes) {
    return fmt::format("{:02x}", fmt::join(bytes.first(std::min<std::size_t>(bytes.size(), 64)), ""));
}

Places::Places(const Row& row, const Plan& plan, std::uint32_t stack_size, Junk kind)
    : row_(row), plan_(plan), bytes_(junk(IMAGE_SIZE + stack_size, kind == Junk::of_answer ? IMAGE_SIZE : 0)) {
    std::fill(&bytes_[IMAGE_X87_COUNT], &bytes_[IMAGE_X87], 0);
}

Places::Places(const Row& row, const Plan& plan, ByteSpan image, ByteSpan stack)
    : row_(row), plan_(plan), bytes_(image.begin(), image.end()) {
    bytes_.insert(bytes_.end(), stack.begin(), stack.end());
}

std::uint32_t Places::offset_of(Register reg) const {
    if (reg.bank == Bank::integer) return IMAGE_INTEGER + 8U * reg.number;
    if (reg.bank == Bank::x87) return IMAGE_X87 + 16U * reg.number;
    if (reg.bank == Bank::mmx) return IMAGE_X87 + 8U * reg.number;
    return IMAGE_VECTOR + reg.number * (row_.machine.vector_stride != 0 ? row_.machine.vector_stride : reg.width);
}

std::uint32_t Places::offset_of(const Piece& piece) const {
    return piece.reg ? offset_of(piece.reg) : IMAGE_SIZE + piece.stack;
}

std::uint64_t Places::number(std::uint32_t offset, std::uint32_t size) const {
    return little_endian(ByteSpan(bytes_).subspan(offset, size != 0 ? size : row_.target.pointer_size()));
}

void Places::put(Register reg, ByteSpan bytes) { std::ranges::copy(bytes, bytes_.begin() + offset_of(reg)); }

void Places::put(const Value& value, const Datum& datum) {
    for (const Piece& piece : value.pieces()) {
        const ByteSpan part = ByteSpan(datum.bytes).subspan(piece.offset, piece.size);
        Bytes sent(part.begin(), part.end());
        if (piece.extension != Extension::none) {
            sent = widened(part, piece.extension == Extension::sign);
            sent.resize(plan_.facts.extends_to);
        } else if (piece.reg.bank == Bank::x87) {
            sent = to_x87(part);
            ++bytes_[IMAGE_X87_COUNT];
        } else if (piece.reg.bank == Bank::vector && row_.machine.boxes_floats) {
            sent.resize(8, 0xff);
        }
        std::ranges::copy(sent, bytes_.begin() + offset_of(piece));
    }
}

std::string Places::check(const Value& value, const Datum& datum) const {
    for (const Piece& piece : value.pieces()) {
        const ByteSpan place = ByteSpan(bytes_).subspan(offset_of(piece));
        const Bytes found =
            piece.reg.bank == Bank::x87 ? from_x87(place, piece.size) : Bytes(place.data(), place.data() + piece.size);
        if (!datum.matches(found, piece.offset)) {
            return fmt::format("the piece at {} holds {}, not {}", piece.offset, hex(found),
                               hex(ByteSpan(datum.bytes).subspan(piece.offset, piece.size)));
        }
        if (piece.extension == Extension::none) continue;
        const Bytes wide = widened(found, piece.extension == Extension::sign);
        if (!std::equal(wide.begin(), wide.begin() + plan_.facts.extends_to, place.begin())) {
            return fmt::format("it is not extended: {}", hex(place.first(plan_.facts.extends_to)));
        }
    }
    return {};
}

std::vector<Register> Places::registers_in(RegisterSet set, std::uint8_t vector_bytes) const {
    std::vector<Register> registers;
    const auto word = static_cast<std::uint8_t>(row_.target.pointer_size());
    for (std::uint8_t number = 0; number < 32; ++number) {
        if ((set.integer >> number & 1) != 0) registers.push_back({Bank::integer, number, word});
        if ((set.vector >> number & 1) != 0) registers.push_back({Bank::vector, number, vector_bytes});
    }
    return registers;
}

}  // namespace convoke::harness

#include "check/pairs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <span>
#include <vector>

namespace convoke::testing {
namespace pairs {

using fmt::format;

struct Node {
    enum Sort : std::uint8_t { scalar, record, pointer, function };

    Sort sort = scalar;
    /// Its own among all pairs, and the same on both sides.
    int id = 0;
    /// A scalar's type, or an attribute.
    std::string text{};
    /// Members, a pointee, or a result and parameters.
    std::vector<Node> parts{};
    int bits = 0;

    [[nodiscard]] bool is_void() const { return text == "void"; }
    [[nodiscard]] bool is_float() const { return text == "float" || text == "double"; }
    [[nodiscard]] const Node* part(int wanted) const {
        const auto found = std::ranges::find(parts, wanted, &Node::id);
        return found == parts.end() ? nullptr : &*found;
    }
};

class Maker {
public:
    Maker(std::uint32_t seed, bool has_conventions) : random_(seed), has_conventions_(has_conventions) {}

    Node function(int depth) {
        Node node{Node::function,
                  ++ids_,
                  convention(),
                  {below(4) == 0 ? Node{Node::scalar, ++ids_, "void"} : value(depth + 1)}};
        for (std::size_t count = below(depth == 0 ? 8 : 3); count-- > 0;) node.parts.push_back(value(depth));
        return node;
    }

    /// Of two changes only the first adds or removes: both would make a renaming, which no oracle can judge.
    void change(Node& root, bool is_first) {
        std::vector<Node*> all;
        collect(root, all);
        Node& node = *all[below(all.size())];
        const std::size_t first = node.sort == Node::function ? 1 : 0;
        const std::size_t listed = node.parts.size() - std::min(first, node.parts.size());
        const auto any = [&](std::size_t more = 0) {
            return node.parts.begin() + static_cast<std::ptrdiff_t>(first + below(listed + more));
        };
        if (node.sort == Node::scalar) {
            if (node.bits != 0) node.bits = 1 + static_cast<int>(below(7));
            if (node.bits == 0) node.text = scalar().text;
        } else if (node.sort == Node::pointer) {
            if (node.parts[0].sort == Node::record) node = {Node::record, node.id, "", Node(node.parts[0]).parts};
        } else if (const std::size_t choice = below(is_first ? 5 : 2); choice == 0) {
            node.text = node.sort == Node::record ? "packed" : convention();
        } else if (choice == 1) {
            if (node.sort != Node::record) return;
            const auto one = any();
            std::iter_swap(one, any());
        } else if (choice == 2 && listed > 1) {
            node.parts.pop_back();
        } else {
            node.parts.insert(choice == 3 && node.sort == Node::record ? any(1) : node.parts.end(), scalar());
        }
    }

    std::size_t below(std::size_t limit) { return random_() % limit; }

private:
    static void collect(Node& node, std::vector<Node*>& all) {
        all.push_back(&node);
        for (Node& part : node.parts) collect(part, all);
    }

    std::string convention() { return has_conventions_ ? std::array{"", "stdcall", "fastcall"}.at(below(3)) : ""; }

    Node scalar() {
        constexpr std::array types{"signed char", "unsigned char", "short",     "unsigned short", "int",   "unsigned",
                                   "long",        "unsigned long", "long long", "float",          "double"};
        return {Node::scalar, ++ids_, types.at(below(types.size()))};
    }

    Node record(int depth) {
        Node node{Node::record, ++ids_};
        for (std::size_t count = 1 + below(4); count-- > 0;) {
            node.parts.push_back(below(8) == 0 ? Node{Node::scalar, ++ids_, "unsigned", {}, 3} : value(depth + 1));
        }
        return node;
    }

    Node value(int depth) {
        const std::size_t choice = depth > 2 ? 9 : below(10);
        if (choice == 0) return function(depth + 1);
        if (choice == 1) return record(depth);
        if (choice > 3) return scalar();
        Node target = choice == 2 ? record(depth) : scalar();
        return {Node::pointer, ++ids_, "", {std::move(target)}};
    }

    std::mt19937 random_;
    bool has_conventions_;
    int ids_ = 0;
};

std::string params_of(const Node& function) {
    std::vector<std::string> params;
    for (const Node& param : std::span(function.parts).subspan(1)) params.push_back(format("T{0} v{0}", param.id));
    return params.empty() ? "void" : format("{}", fmt::join(params, ", "));
}

std::string prototype_of(const Node& function, const std::string& name) {
    return format("T{} __attribute__(({})) {}({})", function.parts[0].id, function.text, name, params_of(function));
}

void define_types(const Node& node, std::string& out) {
    std::string members;
    for (const Node& part : node.parts) {
        define_types(part, out);
        members += format("T{0} v{0}{1}; ", part.id, part.bits == 0 ? "" : format(" : {}", part.bits));
    }
    out += node.sort == Node::scalar    ? format("typedef {} T{};\n", node.text, node.id)
           : node.sort == Node::pointer ? format("typedef T{} *T{};\n", node.parts[0].id, node.id)
           : node.sort == Node::record
               ? format("typedef struct __attribute__(({})) {{ {}}} T{};\n", node.text, members, node.id)
               : format("typedef {};\n", prototype_of(node, format("(*T{})", node.id)));
}

/// The code of one side. `other` is always the same value as the other side declares it, or null.
class Side {
public:
    explicit Side(const char* prefix) : prefix_(prefix) {}

    std::string functions;

    void define(const Node& function, const Node* other, const std::string& name) {
        std::string body;
        for (const Node& param : std::span(function.parts).subspan(1))
            body += receive(param, other != nullptr ? other->part(param.id) : nullptr, format("v{}", param.id));
        const Node& result = function.parts[0];
        if (!result.is_void())
            body += format("T{} result; {} return result;", result.id,
                           send(result, other != nullptr ? other->parts.data() : nullptr, "result"));
        functions += format("{} {{ {} }}\n", prototype_of(function, name), body);
    }

    std::string call(const Node& function, const Node& other, const std::string& callee) {
        std::string text;
        std::vector<std::string> names;
        for (const Node& param : std::span(function.parts).subspan(1)) {
            text += format("T{0} v{0}; {1}", param.id,
                           send(param, other.part(param.id), names.emplace_back(format("v{}", param.id))));
        }
        const Node& result = function.parts[0];
        const std::string name = format("v{}", result.id);
        return format("{{ {} char *before = STACK(); {} {}({}); expect(before == STACK()); {} }}", text,
                      result.is_void() ? "" : format("T{} {} =", result.id, name), callee, fmt::join(names, ", "),
                      result.is_void() ? "" : receive(result, other.parts.data(), name));
    }

private:
    /// An integer has its top bit set at each width.
    static std::string value_of(const Node& node) {
        if (node.bits != 0) return format("({} & {})", 0x41 | node.id, (1 << node.bits) - 1);
        return format(
            "(({}){})", node.text,
            node.is_float() ? format("{}.5", node.id % 100) : format("(0x8182838485868780 + {})", node.id % 127));
    }

    std::string send(const Node& node, const Node* other, const std::string& place) {
        if (other != nullptr && other->sort != node.sort)
            other = other->sort == Node::pointer ? other->parts.data() : other;
        std::string text;
        switch (node.sort) {
        case Node::scalar: return format("{} = {};", place, value_of(node));
        case Node::record:
            for (const Node& part : node.parts)
                text += send(part, other != nullptr ? other->part(part.id) : nullptr, format("{}.v{}", place, part.id));
            return text;
        case Node::pointer:
            if (other != nullptr && other->sort == Node::pointer) other = other->parts.data();
            return format("static T{0} at{0}; {1} {2} = &at{0};", node.parts[0].id,
                          send(node.parts[0], other, format("at{}", node.parts[0].id)), place);
        default:
            define(node, other, format("{}{}", prefix_, node.id));
            return format("{} = {}{};", place, prefix_, node.id);
        }
    }

    std::string receive(const Node& node, const Node* other, const std::string& place) {
        if (other == nullptr || other->is_void()) return "expect(0);";
        if (other->sort == Node::pointer) {
            const Node& target = other->parts[0];
            // A byte behind a pointer stands for any memory, so it means nothing by itself.
            if (node.sort == Node::pointer && (target.text.ends_with("char") || node.parts[0].text.ends_with("char")))
                return "";
            other = &target;
        }
        std::string text;
        switch (node.sort) {
        case Node::scalar:
            return format("expect({0} == ({1}){2} && ({3}){0} == {2});", place, node.text, value_of(*other),
                          other->text);
        case Node::record:
            for (const Node& part : node.parts)
                text += receive(part, other->part(part.id), format("{}.v{}", place, part.id));
            return text;
        case Node::pointer: return receive(node.parts[0], other, format("(*{})", place));
        default: return call(node, *other, place);
        }
    }

    const char* prefix_;
};

constexpr std::string_view prelude = R"(
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __i386__
#define STACK() ({ char *top; __asm__ volatile("mov %%esp, %0" : "=r"(top)); top; })
#else
#define STACK() 0
#endif
#define expect(holds) ((holds) ? (void)0 : _exit(1))
)";

}  // namespace pairs

Pairs make_pairs(std::uint32_t seed, std::size_t count, bool has_conventions) {
    using namespace pairs;
    Maker maker(seed, has_conventions);
    Pairs made;
    std::array sides{Side("callers"), Side("callees")};
    std::string trials;
    for (std::size_t index = 0; index < count; ++index) {
        const std::string name = format("f{}", index);
        std::array<Node, 2> beliefs;
        beliefs.fill(maker.function(0));
        maker.change(beliefs.at(maker.below(2)), true);
        if (maker.below(2) == 0) maker.change(beliefs.at(maker.below(2)), false);
        for (const std::size_t side : {0U, 1U}) {
            for (const Node& part : beliefs[side].parts) define_types(part, made.headers[side]);
            made.headers[side] += prototype_of(beliefs[side], name) + ";\n";
        }
        sides[1].define(beliefs[1], beliefs.data(), name);
        const std::string call = sides[0].call(beliefs[0], beliefs[1], name);
        sides[0].functions += format("static void try_{}(void) {}\n", name, call);
        trials += format(
            R"(if (fork() == 0) {{ try_{0}(); _exit(0); }} wait(&status); if (status != 0) puts("{0}"); fflush(stdout);)",
            name);
    }
    for (const std::size_t side : {0U, 1U})
        made.sources[side] = format("{}{}{}", prelude, made.headers[side], sides[side].functions);
    // A crash is quicker without a core file.
    made.sources[0] += format(
        "#include <signal.h>\nint main(void) {{ int status; signal(SIGSEGV, _exit); signal(SIGILL, _exit); "
        "signal(SIGBUS, _exit); {} }}\n",
        trials);
    return made;
}

}  // namespace convoke::testing

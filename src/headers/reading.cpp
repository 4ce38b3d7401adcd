// Carries what the importer has found from a child process to its parent. Both run the same code at the same
// addresses, so plain data travels as bytes, and what a pointer leads to is known by the child's address for it.

#include "headers/reading.hpp"

#include <llvm/ADT/DenseMap.h>

#include <cstring>
#include <deque>
#include <variant>

#include "declaration/special_members.hpp"
#include "headers/child_process.hpp"
#include "model/custom.hpp"

namespace convoke::headers {
namespace {

/// One description of each struct serves both directions: it is written when sending, and filled in when receiving.
class Channel {
public:
    Channel() = default;
    explicit Channel(std::string_view received) : unread_(received), is_receiving_(true) {}

    /// Returns what was written. Pointers are followed from a queue, because their chains may be of any length.
    std::string carry(Reading& reading) {
        pass(reading.functions, reading.contents.items, reading.contents.macros, reading.contents.on_request);
        for (; !pending_.empty(); pending_.pop_front())
            std::visit([this](auto* object) { pass(*object); }, pending_.front());
        if (is_receiving_) {
            for (Declaration& function : reading.functions) function.storage = kept_;
            reading.contents.storage = kept_;
        }
        return std::move(written_);
    }

private:
    void bytes(void* data, std::size_t size) {
        if (!is_receiving_) return void(written_.append(static_cast<const char*>(data), size));
        unread_.remove_prefix(unread_.copy(static_cast<char*>(data), size));
    }

    template <typename T>
    T& make() {
        auto made = std::make_shared<T>();
        kept_->push_back(made);
        return *made;
    }

    template <typename... Parts>
        requires(sizeof...(Parts) > 1)
    void pass(Parts&... parts) {
        (pass(parts), ...);
    }

    template <typename T>
        requires std::is_trivially_copyable_v<T>
    void pass(T& plain) {
        bytes(&plain, sizeof plain);
    }

    void pass_size(auto& list) {
        std::size_t size = list.size();
        pass(size);
        list.resize(size);
    }
    void pass(std::string& text) { pass_size(text), bytes(text.data(), text.size()); }
    template <typename T>
    void pass(std::vector<T>& list) {
        pass_size(list);
        for (T& element : list) pass(element);
    }
    void pass(std::optional<LinkName>& name) {
        bool is_there = name.has_value();
        pass(is_there);
        if (is_there) pass(name ? *name : name.emplace());
    }

    template <typename T>
    void pass(const T*& pointer) {
        bytes(static_cast<void*>(&pointer), sizeof(void*));
        if (pointer == nullptr) return;
        auto [known, is_new] = seen_.try_emplace(pointer, pointer);
        if (is_new && is_receiving_) known->second = &make<T>();
        pointer = static_cast<const T*>(known->second);
        if (is_new) pending_.emplace_back(const_cast<T*>(pointer));
    }
    template <typename T>
    void pass(std::span<const T>& view) {
        std::vector<T> sent;
        if (!is_receiving_) sent.assign(view.begin(), view.end());
        std::vector<T>& list = is_receiving_ && !view.empty() ? make<std::vector<T>>() : sent;
        pass(list);
        if (is_receiving_) view = list;
    }

    // These four travel as bytes first. Their pointers are then put right.
    void pass(Type& type) { bytes(&type, sizeof type), pass(type.element, type.fields, type.origin); }
    void pass(Signature& signature) {
        bytes(&signature, sizeof signature), pass(signature.result, signature.params, signature.custom);
    }
    void pass(CustomPlaces& places) { bytes(&places, sizeof places), pass(places.params); }
    void pass(Field& field) {
        bytes(&field, sizeof field);
        pass(field.type);
        if (field.name == nullptr) return;
        std::string sent = is_receiving_ ? "" : field.name;
        std::string& name = is_receiving_ ? make<std::string>() : sent;
        pass(name);
        if (is_receiving_) field.name = name.c_str();
    }

    void pass(TypeOrigin& origin) {
        const SpecialMembers* members = origin.special_members.get();
        pass(origin.spelling, origin.enumerators, origin.pointee, origin.pointee_is_const, origin.callback, members);
        if (is_receiving_) origin.special_members = {std::shared_ptr<void>(), members};
    }
    void pass(SpecialMembers& members) {
        pass(members.copy.way, members.copy.symbol, members.destroy.way, members.destroy.symbol, members.is_string);
    }
    /// Only what calls and listings use.
    void pass(Declaration& function) {
        pass(function.name, function.declaration, function.target, function.file, function.line, function.is_own,
             function.is_system, function.is_public, function.has_prototype, function.needs_symbol, function.error,
             function.signature, function.result_type, function.params, function.link_name, function.c_link_name,
             function.cxx_link_name, function.virtual_slot, function.this_offset);
    }
    void pass(Parameter& parameter) { pass(parameter.name, parameter.type); }
    void pass(LinkName& name) { pass(name.text, name.is_final); }
    void pass(Enumerator& enumerator) { pass(enumerator.name, enumerator.value); }
    void pass(Macro& macro) { pass(macro.name, macro.alias); }
    void pass(Item& item) {
        pass(item.sort, item.name, item.file, item.line, item.is_own, item.is_system, item.pointer, item.value);
    }

    std::string written_;
    std::string_view unread_;
    bool is_receiving_ = false;
    llvm::DenseMap<const void*, const void*> seen_;
    std::deque<std::variant<Type*, TypeOrigin*, Declaration*, SpecialMembers*, CustomPlaces*>> pending_;
    std::shared_ptr<std::vector<std::shared_ptr<void>>> kept_ = std::make_shared<std::vector<std::shared_ptr<void>>>();
};

}  // namespace

Reading read_apart(const Source& source, const Selection& selection, const Target& target) {
    Reading reading;
    const std::string bytes = run_in_child([&] {
        Selection wider = selection;
        if (selection.all) wider.contents = &reading.contents;
        reading.functions = import_unguarded(source, wider, target);
        return Channel().carry(reading);
    });
    Channel(bytes).carry(reading);
    return reading;
}

}  // namespace convoke::headers

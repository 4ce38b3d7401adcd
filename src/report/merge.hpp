#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

namespace convoke {

/// Lines up several lists by their items' names, keeping each list's order. Each row of the answer
/// has an item or null for each list. The second item of a name goes with the other lists' second.
template <typename Item>
std::list<std::vector<Item*>> merge_by_name(std::vector<std::vector<Item>>& lists, std::string Item::* name) {
    using Key = std::pair<std::string_view, std::size_t>;
    std::list<std::vector<Item*>> rows;
    std::map<Key, typename decltype(rows)::iterator> known;
    for (std::size_t column = 0; column < lists.size(); ++column) {
        std::map<std::string_view, std::size_t> occurrences;
        // New rows wait here, and go in before the next row that is already known.
        decltype(rows) fresh;
        for (Item& item : lists[column]) {
            const auto [entry, is_new] = known.try_emplace({item.*name, occurrences[item.*name]++});
            if (is_new) {
                entry->second = fresh.emplace(fresh.end(), lists.size());
            } else {
                rows.splice(entry->second, fresh);
            }
            (*entry->second)[column] = &item;
        }
        rows.splice(rows.end(), fresh);
    }
    return rows;
}

}  // namespace convoke

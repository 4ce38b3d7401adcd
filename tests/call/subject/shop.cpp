#include "shop.hpp"

#include <cstdio>
#include <cstdlib>
#include <numeric>

// NOLINTBEGIN(performance-unnecessary-value-param)

namespace shop {
namespace {

int alive = 0;

void trace(const char* event, int number) {
    if (std::getenv("TRACE_TICKETS") != nullptr) std::printf("%s %d\n", event, number);
}

struct Other {
    virtual int other() { return 0; }
};
struct RealTill : Other, Till {
    std::string receipt(std::string customer, double total) override {
        return customer + sign + std::to_string(static_cast<int>(total));
    }
    std::string sign = " owes ";
};

}  // namespace

std::string join(std::string left, const std::string& right, int times) {
    while (times-- > 0) left += right;
    return left;
}

void shout(std::string& text, std::string* copy) {
    if (copy != nullptr) *copy = text;
    text += '!';
}

std::string_view tail(std::string_view text, int skipped) { return text.substr(static_cast<std::size_t>(skipped)); }

const std::string& motto() {
    static const std::string text = "open";
    return text;
}

int flip(int bit) { return 1 - bit; }
int parse(const std::string& text) { return std::stoi(text); }

std::string kind(int) { return "int"; }
std::string kind(double) { return "double"; }
std::string kind(bool) { return "bool"; }
std::string kind(const std::string&) { return "string"; }
std::string kind(long, float) { return "float"; }
std::string kind(long, long double) { return "long double"; }

std::string Item::label(const std::string& prefix) const { return prefix + names[0] + names[1]; }
Item Item::make(std::string name) { return {{name, name}, 1}; }
Item restock(Item item, int more) {
    item.names[1] += "+";
    item.count += more;
    return item;
}

Ticket::Ticket(int given) : number(given) { ++alive; }
Ticket::Ticket(const Ticket& other) : number(other.number) {
    if (number < 0) throw int{number};
    ++alive;
    trace("copied", number);
}
Ticket::~Ticket() {
    --alive;
    trace("destroyed", number);
}
Ticket next(Ticket ticket) { return Ticket(ticket.number + 1); }
int length(Queue queue) { return queue.second.number - queue.first.number; }
int tickets_alive() { return alive; }

int sum(std::vector<int> numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0); }

Till* open_till() {
    static RealTill till;
    return &till;
}

}  // namespace shop

// NOLINTEND(performance-unnecessary-value-param)

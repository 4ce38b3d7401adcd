// A C++ library's header, for `convoke call` and for header import.
#pragma once

#include <string>
#include <string_view>
#include <vector>

// NOLINTBEGIN(performance-unnecessary-value-param): values are the point.

namespace shop {

std::string join(std::string left, const std::string& right, int times);
void shout(std::string& text, std::string* copy);
std::string_view tail(std::string_view text, int skipped);
const std::string& motto();
/// A class of <vector> has a method of this name.
int flip(int bit);
int parse(const std::string& text);

std::string kind(int);
std::string kind(double);
std::string kind(bool);
std::string kind(const std::string&);
std::string kind(long, float);
std::string kind(long, long double);

/// The compiler writes its copying and its destructor.
struct Item {
    std::string names[2];
    int count;

    [[nodiscard]] std::string label(const std::string& prefix) const;
    static Item make(std::string name);
};
Item restock(Item item, int more);

/// The library exports its copying, which throws for a negative number, and its destructor.
struct Ticket {
    explicit Ticket(int given);
    Ticket(const Ticket& other);
    ~Ticket();
    int number;
};
struct Queue {
    Ticket first, second;
};
Ticket next(Ticket ticket);
int length(Queue queue);
int tickets_alive();

int sum(std::vector<int> numbers);

struct Till {
    virtual std::string receipt(std::string customer, double total) = 0;
};
Till* open_till();

}  // namespace shop

// NOLINTEND(performance-unnecessary-value-param)

// Applies one function to columns of arguments, in one compiled loop.
#include <convoke/convoke.hpp>
#include <cstdio>
#include <vector>

struct Order {
    int quantity;
    double price;
};

static double total(int quantity, double price, double tax) { return quantity * price * (1 + tax); }

int main() {
    const auto plan = convoke::CallPlan::make(CONVOKE_F64, {CONVOKE_I32, CONVOKE_F64, CONVOKE_F64}).value();

    const std::vector<Order> orders{{2, 10}, {1, 4}, {3, 8}};
    const double tax = 0.25;
    std::vector<double> totals(orders.size());
    plan.call_batch(total, totals, {{orders, &Order::quantity}, {orders, &Order::price}, convoke::Column::repeat(tax)});

    for (const double each : totals) std::printf("%g\n", each);
}

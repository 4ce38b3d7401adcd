#include "api.hpp"

int Shape::sides(int more) { return more; }
int Square::sides(int more) { return 4 + more; }

Text longer(Text text, int by) { return Text(text.self == &text ? text.value + by : 0); }

double CONVENTION mix(signed char a, Odd b, double c, Point d, long long e) {
    return a + b.bytes[0] * b.bytes[6] + c + d.x * d.y - d.z + static_cast<int>(e >> 32);
}

Big CONVENTION reverse(Big big) {
    Big reversed;
    for (int index = 0; index <= 2500; ++index) reversed.numbers[index] = big.numbers[2500 - index];
    return reversed;
}

double sum(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    const double first = __builtin_va_arg(list, double);
    return count + first * __builtin_va_arg(list, int);
}

int CONVENTION mod(int a, int b, int c) { return a % b + c; }

// The listings are made from this. CONVENTION is another than the target's own, where it has one.
#pragma once

struct Odd {
    char bytes[7];
};
struct Point {
    float x, y, z;
};
/// Copied in a loop, in a frame of several pages.
struct Big {
    int numbers[2501];
};

/// A bitwise copy would leave `self` behind.
struct Text {
    explicit Text(int given) : self(this), value(given) {}
    Text(const Text& other) : self(this), value(other.value) {}
    ~Text() { value = -1; }

    Text* self;
    int value;
};

struct Shape {
    virtual int sides(int more);
};
struct Square : Shape {
    int sides(int more) override;
};

Text longer(Text text, int by);

extern "C" {
double CONVENTION mix(signed char a, Odd b, double c, Point d, long long e);
Big CONVENTION reverse(Big big);
double sum(int count, ...);
/// Intel syntax has an operator of this name.
int CONVENTION mod(int a, int b, int c);
}

/// Skeletons define these. The first throws for 0.
Point CONVENTION scale(Point point, short by);
int measure(Text text);

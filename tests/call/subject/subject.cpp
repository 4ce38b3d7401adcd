// Functions for `convoke call` to call. It includes nothing, so that each test reads it quickly.

using Four = float __attribute__((vector_size(16)));

enum Colour : signed char { red = -1, green = 1, blue = 4 };

struct Point {
    double x;
    int n;
};

struct Record {
    Point at;
    const char* label;
    char tag[4];
    short pair[2];
    unsigned small : 3;
    int : 2;
    int signed_bits : 4;
    union {
        int whole;
        float part;
    };
};

union Bits {
    float f;
    unsigned u;
};

struct Owner {
    long value;
    ~Owner() { value = 0; }
};

struct Counter {
    int count;
    int add(int more);
};

struct Dial {
    int position;
    virtual int read();
};

int Dial::read() { return position; }
int Counter::add(int more) { return count += more; }
int overloaded(int a) { return -a; }
int overloaded(int a, const int& b) { return a * b; }
long consume(const Owner owner) { return owner.value; }  // NOLINT(performance-unnecessary-value-param)

extern "C" {

unsigned char same_byte(unsigned char value) { return value; }
char same_char(char value) { return value; }
bool negate(bool value) { return !value; }
unsigned long same_unsigned(unsigned long value) { return value; }
__int128 halve(__int128 value) { return value / 2; }
float same_float(float value) { return value; }
__float128 third(__float128 value) { return value / 3; }
Colour same_colour(Colour value) { return value; }
Four twice(Four value) { return value + value; }
Bits same_bits(Bits value) { return value; }
Record same_record(Record value) { return value; }
const char* wild_text() { return reinterpret_cast<const char*>(16); }

__attribute__((ms_abi)) Point windows(int a, double b, Point c, float d, long e) {
    return {b + c.x + d, a + c.n + static_cast<int>(e)};
}

int renamed(int value) __asm__("real_name");
int renamed(int value) { return value + 1; }

void scale(Point* points, int count, double by) {
    for (int index = 0; index < count; ++index) points[index].x *= by;
}

int length_of_second(const char* const* words) { return static_cast<int>(__builtin_strlen(words[1])); }
int apply(int (*function)(int), int value) { return function(value); }
int divide(int a, int b) { return a / b; }
int endless(int depth) { return depth < 0 ? 0 : endless(depth + 1) * depth - endless(depth + 2); }
[[gnu::naked]] int spoils_rbx() { __asm__("mov $7, %eax; mov %eax, %ebx; ret"); }
void throws() { throw 1; }
}

// Built by Clang for Microsoft's ABI, with no library at all. ../microsoft.cpp describes these classes at run time.

// NOLINTBEGIN(performance-unnecessary-value-param): values are the point.

// An ELF linker would take the `@` in a global symbol for a version.
namespace {

int alive = 0;
int misplaced = 0;

/// Built in its stack slot on x86-32, and passed by address on x86-64.
struct Pinned {
    explicit Pinned(int given) : self(this), value(given) { ++alive; }
    Pinned(const Pinned& other) : Pinned(other.get()) {}
    ~Pinned() {
        get();
        --alive;
    }
    int get() const {
        misplaced += self != this;
        return value;
    }
    const Pinned* self;
    int value;
};

/// In a register on x86-64.
struct Small {
    ~Small() { --alive; }
    int value;
};

struct Pair {
    int a, b;
};

struct First {
    virtual int first() { return base; }
    int base = 0;
};

struct Second {
    virtual int second() { return 0; }
    virtual Pair swap(Pair) { return {}; }
    virtual Pinned join(int, Pinned, Small) { return Pinned(0); }
};

struct Widget : First, Second {
    explicit Widget(int given) { base = given; }
    Pair swap(Pair pair) override { return {pair.b + base, pair.a}; }
    Pinned join(int a, Pinned b, Small c) override { return Pinned(base + a + b.get() + c.value); }
};

}  // namespace

[[gnu::always_inline]] inline void* operator new(decltype(sizeof 0) /*size*/, void* place) { return place; }

extern "C" {

void* microsoft_widget(void* room, int base) { return new (room) Widget(base); }
void microsoft_copy(void* to, void* from) { new (to) Pinned(*static_cast<Pinned*>(from)); }
void microsoft_make(void* to, int value) { new (to) Pinned(value); }
int microsoft_read(void* object) { return static_cast<Pinned*>(object)->get(); }
void microsoft_destroy(void* object) { static_cast<Pinned*>(object)->~Pinned(); }
int* microsoft_alive() { return &alive; }
int microsoft_misplaced() { return misplaced; }

int microsoft_use(void* object) {
    auto* second = static_cast<Second*>(object);
    const Pair pair = second->swap({1, 2});
    ++alive;
    return pair.a * 10 + pair.b + second->join(100, Pinned(2000), Small{30000}).get();
}
}

// NOLINTEND(performance-unnecessary-value-param)

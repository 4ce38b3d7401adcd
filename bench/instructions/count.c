/* Runs each shape through each engine, between calls to `mark`. `run` counts the instructions between those. */

#include <convoke/convoke.h>
#include <ffi.h>
#include <stdio.h>
#include <stdlib.h>

/* The result and then the parameters, a letter each. Braces enclose a struct. */
static const char* const shapes[][2] = {{"int(int)", "ii"},
                                        {"void(ptr)", "vp"},
                                        {"double(2 doubles)", "ddd"},
                                        {"ptr(ptr, ptr, long)", "pppl"},
                                        {"int(4 integer sizes)", "ibhil"},
                                        {"float(4 mixed)", "ffidp"},
                                        {"long(6 longs)", "lllllll"},
                                        {"long(8 ints)", "liiiiiiii"},
                                        {"double(10 doubles)", "ddddddddddd"},
                                        {"double(14 mixed)", "didpfldiphdlifp"},
                                        {"int({2 ints})", "i{ii}"},
                                        {"int({3 bytes}, int)", "i{bbb}i"},
                                        {"long(2 {2 longs})", "l{ll}{ll}"},
                                        {"float({3 floats}, float)", "f{fff}f"},
                                        {"{2 doubles}(2 of them)", "{dd}{dd}{dd}"},
                                        {"{double, int}(same, float)", "{di}{di}f"},
                                        {"long({8 longs}, int)", "l{llllllll}i"},
                                        {"{8 longs}(ptr, int)", "{llllllll}pi"}};

enum { most_types = 16, turns = 10 };

static void require(int is_done) {
    if (!is_done) abort();
}

struct types {
    const convoke_type* ours[most_types];
    ffi_type* theirs[most_types];
    unsigned count;
};

static void add(struct types* types, const convoke_type* ours, ffi_type* theirs) {
    types->ours[types->count] = ours;
    types->theirs[types->count++] = theirs;
}

static struct types* parse(const char** text);

static void add_struct(struct types* types, const char** text) {
    struct types* fields = parse(text);
    convoke_type* ours;
    ffi_type* theirs = malloc(sizeof *theirs);
    require(theirs != NULL && convoke_struct_new(fields->ours, fields->count, &ours) == CONVOKE_OK);
    *theirs = (ffi_type){.type = FFI_TYPE_STRUCT, .elements = fields->theirs};
    add(types, ours, theirs);
}

static struct types* parse(const char** text) {
    struct types* types = calloc(1, sizeof *types);
    require(types != NULL);
    for (;;) {
        switch (*(*text)++) {
        case 'v': add(types, convoke_scalar(CONVOKE_VOID), &ffi_type_void); break;
        case 'b': add(types, convoke_scalar(CONVOKE_I8), &ffi_type_sint8); break;
        case 'h': add(types, convoke_scalar(CONVOKE_I16), &ffi_type_sint16); break;
        case 'i': add(types, convoke_scalar(CONVOKE_I32), &ffi_type_sint32); break;
        case 'l': add(types, convoke_scalar(sizeof(long) == 8 ? CONVOKE_I64 : CONVOKE_I32), &ffi_type_slong); break;
        case 'f': add(types, convoke_scalar(CONVOKE_F32), &ffi_type_float); break;
        case 'd': add(types, convoke_scalar(CONVOKE_F64), &ffi_type_double); break;
        case 'p': add(types, convoke_scalar(CONVOKE_POINTER), &ffi_type_pointer); break;
        case '{': add_struct(types, text); break;
        default: return types;
        }
    }
}

__attribute__((noipa)) void mark(void) {}

static void nothing(void) {}
static void handler(void* result, void* const* args, void* user) { (void)result, (void)args, (void)user; }
static void closure_handler(ffi_cif* cif, void* result, void** args, void* user) {
    (void)cif, (void)result, (void)args, (void)user;
}

static long double room[8];
static void* args[most_types];

/* Two lengths of one loop, whose difference is the turns alone. The first call may bind symbols. */
#define MEASURE(call)                                              \
    call;                                                          \
    for (volatile int length = 1; length <= 2; ++length) {         \
        mark();                                                    \
        for (int left = length * turns; left != 0; --left) (call); \
        mark();                                                    \
    }

__attribute__((noipa)) static void measure_ours(const convoke_plan* plan, void (*function)(void)) {
    MEASURE(convoke_call(plan, function, room, args))
}

__attribute__((noipa)) static void measure_theirs(ffi_cif* cif) { MEASURE(ffi_call(cif, nothing, room, args)) }

int main(void) {
    for (size_t shape = 0; shape < sizeof shapes / sizeof *shapes; ++shape) {
        const char* text = shapes[shape][1];
        struct types* types = parse(&text);
        convoke_plan* plan;
        convoke_callback* callback;
        require(convoke_plan_new(CONVOKE_DEFAULT, types->ours[0], types->ours + 1, types->count - 1, &plan) ==
                CONVOKE_OK);
        require(convoke_plan_compile(plan) == CONVOKE_OK);
        require(convoke_callback_new(plan, handler, NULL, &callback) == CONVOKE_OK);
        ffi_cif cif;
        void* code;
        ffi_closure* closure = ffi_closure_alloc(sizeof *closure, &code);
        require(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, types->count - 1, types->theirs[0], types->theirs + 1) == FFI_OK);
        require(closure != NULL && ffi_prep_closure_loc(closure, &cif, closure_handler, NULL, code) == FFI_OK);

        puts(shapes[shape][0]);
        for (size_t i = 0; i < most_types; ++i) args[i] = room;
        measure_ours(plan, nothing);
        measure_ours(plan, convoke_callback_address(callback));
        measure_ours(plan, (void (*)(void))code);
        /* Last, because libffi may change `args`. */
        measure_theirs(&cif);
    }
}

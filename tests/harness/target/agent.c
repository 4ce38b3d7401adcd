/* Runs on the target, needs no C library, and carries out the harness's script. */
#include "agent.h"

static int read_fully(void* bytes, unsigned long size) {
    for (unsigned char* next = bytes; size > 0;) {
        const long moved = probe_read(next, size);
        if (moved <= 0) return 0;
        next += moved;
        size -= (unsigned long)moved;
    }
    return 1;
}

static void write_fully(const unsigned char* next, unsigned long size) {
    while (size > 0) {
        const long moved = probe_write(next, size);
        if (moved <= 0) return;
        next += moved;
        size -= (unsigned long)moved;
    }
}

/* Volatile, or the compiler would call memcpy. */
static void copy(volatile unsigned char* to, const unsigned char* from, unsigned long size) {
    while (size-- > 0) *to++ = *from++;
}

static Word* word_at(unsigned offset) { return (Word*)(void*)(shared_ + offset); }

PROBE_CALL void agent_run(void) {
    struct {
        unsigned kind, to, from, size;
    } step;
    while (read_fully(&step, sizeof step)) {
        switch (step.kind) {
        case STEP_WRITE: read_fully(shared_ + step.to, step.size); break;
        case STEP_ADDRESS: *word_at(step.to) = (Word)(shared_ + step.from); break;
        case STEP_SYMBOL: *word_at(step.to) = symbols_[step.from]; break;
        case STEP_ADD: *word_at(step.to) += (Word)(int)step.size; break;
        case STEP_COPY: copy(shared_ + step.to, shared_ + step.from, step.size); break;
        case STEP_FETCH: copy(shared_ + step.to, (unsigned char*)*word_at(step.from), step.size); break;
        case STEP_STORE: copy((unsigned char*)*word_at(step.to), shared_ + step.from, step.size); break;
        case STEP_CALL: probe_call(); break;
        case STEP_REPORT: write_fully(shared_ + step.from, step.size); break;
#ifdef WITH_ENGINE
        case STEP_ENGINE: engine_obey(step.to); break;
#endif
        default: return;
        }
    }
}

/* For the static library, whose program links an unwinder. In C, whose clean-ups need only the unwinder and not the C++
 * library. */

struct pending {
    void (*cleanup)(void*);
    void* context;
};

static void run(const struct pending* pending) { pending->cleanup(pending->context); }

void convoke_finally(void (*body)(void*), void* body_context, void (*cleanup)(void*), void* cleanup_context) {
    const struct pending pending __attribute__((cleanup(run), unused)) = {cleanup, cleanup_context};
    body(body_context);
}

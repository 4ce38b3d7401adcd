#pragma once

namespace convoke::os {

/// Runs `body` and then `cleanup`, also when an exception passes. The library itself is built without them.
extern "C" [[gnu::visibility("hidden")]] void convoke_finally(void (*body)(void*), void* body_context,
                                                              void (*cleanup)(void*), void* cleanup_context);

template <typename Body, typename Cleanup>
void finally(Body body, Cleanup cleanup) {
    convoke_finally([](void* held) { (*static_cast<Body*>(held))(); }, &body,
                    [](void* held) { (*static_cast<Cleanup*>(held))(); }, &cleanup);
}

}  // namespace convoke::os

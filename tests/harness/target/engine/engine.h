/* The engine's three parts: engine.c, a client of one interface, and one system's services. */
#pragma once

#include <stddef.h>

#include "../agent.h"
#include "orders.h"

typedef void Code(void);

#define SCENE ((const struct Scene*)(void*)(shared_ + ENGINE_SCENE))
#define FINDINGS ((struct Findings*)(void*)(shared_ + ENGINE_FINDINGS))

/* Returns `holds`, and complains if not. */
int require(int holds, const char* complaint);
/* Takes a callback's part as a compiled callee would. */
void handle(void* result, void* const* args);
/* Widens an integer of `value`'s size to `size` bytes. */
void widen(const struct SceneValue* value, const void* from, void* to, size_t size);

void client_describe(const struct TypeOrder* order);
void client_plan(const struct PlanOrder* order);
Code* client_callback(const struct CallbackOrder* order);
void client_free_types(void);
void client_free_all(void);
/* Through plan 0, in the scene's manner. The addresses are those of the first row. */
void client_call(Code* function, void* result, void** args);
/* Gets everything compiled. `use` makes one call that goes through all of it. */
void client_compile(void (*use)(void));
void client_expect(int compiled);

void run_on_two_threads(void (*work)(void));
/* Returns in the child, and again in the parent once the child has called `end_child`. */
void start_child(void);
void end_child(void);

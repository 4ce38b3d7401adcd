/* The engine's services on a bare processor, where the probe's file starts the program. */
#include "engine.h"

void run_on_two_threads(void (*work)(void)) { require(work == NULL, "there are no threads here"); }
void start_child(void) { require(0, "there is no fork here"); }
void end_child(void) {}

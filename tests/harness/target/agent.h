/* What the agent, the probe and the engine have of each other. */
#pragma once

#include "protocol.h"

typedef __UINTPTR_TYPE__ Word;

extern unsigned char shared_[] PLAIN_NAME(shared_);
extern Word symbols_[] PLAIN_NAME(symbols_);

/* They return how many bytes they moved, 0 or less at the end. */
long probe_read(void* bytes, unsigned long size);
long probe_write(const void* bytes, unsigned long size);
PROBE_CALL void probe_call(void) PLAIN_NAME(probe_call);
void probe_entry(void) PLAIN_NAME(probe_entry);

/* The start-up code calls this once. `probe_receive` calls it again, in the middle of a step. */
PROBE_CALL void agent_run(void) PLAIN_NAME(agent_run);

void engine_obey(unsigned order);

// The life cycle of the JavaScript engine, and the rule that only the thread that loaded the host calls it.
#pragma once

#include <string>

#include "engine.h"

namespace host::runtime {

/** Records the calling thread as the only one that may run JavaScript. */
void set_main_thread();

/** Starts the engine and runs `source` (src/host/main.ts). Returns the result of its `boot`; nil on failure. */
Variant start(const std::string &source, const std::string &path);

/** Whether the engine is running and this is the main thread. Prints E210 on another thread. */
bool can_call();

/** Runs the call that is in the wire. Returns false if JavaScript wrote no result. */
bool dispatch();

/** Runs the pending work of the event loop, without blocking. */
void pump();

/** Stops the engine permanently: V8 cannot be initialized twice in a process. */
void stop();

void print_error(const std::string &message);

} // namespace host::runtime

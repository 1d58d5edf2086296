// Engine values that JavaScript references by handle: objects, containers, callables, signals and node paths.
#pragma once

#include "engine.h"

namespace host::handles {

/** Keeps `value` alive until `release`. An object has one handle however often it is retained; `is_new` is false after the first. */
uint32_t retain(const Variant &value, Type type, bool &is_new);
/** The value, or null when it is an object that has been freed or a value that has been cleared. */
const Variant *find(uint32_t handle);
/** Releases the value now, but keeps `handle` reserved, because its wrapper still stores it. */
void clear(uint32_t handle);
void release(uint32_t handle);
void release_all();

/** Estimates a container's size again, after it has been resized. */
void update_external_bytes(uint32_t handle);
/** The change in retained bytes since the last call. V8 schedules garbage collections by it. */
int64_t take_external_bytes_change();

} // namespace host::handles

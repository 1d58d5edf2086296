// JavaScript functions as Callables: the only way for the engine to call JavaScript.
#pragma once

#include "engine.h"

namespace host::callables {

/**
 * A Callable for the function that JavaScript stores under `id`. Two with the same `key` and `owner` are equal.
 * With an owner, it stops being valid when that object is freed. `is_plain` is as for wire::Writer.
 * `fallback` is nil, or a Callable that returns the result when JavaScript cannot be called, as on another thread.
 */
Variant create(uint32_t id, uint32_t key, bool is_plain, GDObjectInstanceID owner, const Variant &fallback);

/** The id of a Callable that the engine has released, as an int; nil when there are no more. */
Variant take_released();

} // namespace host::callables

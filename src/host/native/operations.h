// The engine operations that JavaScript can request.
#pragma once

#include <cstdint>

namespace host::operations {

/** Runs the operation that the wire's header names on the values in the wire, and writes the result there. */
void perform();

/** Frees the names that JavaScript had interned. */
void clear_names();

} // namespace host::operations

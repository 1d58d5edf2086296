// Gives JavaScript access to the memory of a packed array, without a copy.
#pragma once

#include "engine.h"

namespace host {

/** A second reference to a packed array's memory, which stays allocated even if a script resizes or frees the array. */
class BorrowedArray {
public:
  static constexpr const char *INVALID_MESSAGE =
      "E213: Expected a packed array of numbers, vectors or colours that has not been released.";

  BorrowedArray(uint32_t handle, bool is_writable);
  BorrowedArray(const BorrowedArray &) = delete;
  ~BorrowedArray();

  /** False when `handle` is not a packed array of plain numbers. */
  bool is_valid() const { return operations != nullptr; }

  /** Null for an empty array. */
  void *memory = nullptr;
  size_t byte_count = 0;

private:
  const TypeOperations *operations = nullptr;
  alignas(8) uint8_t reference[16];
};

} // namespace host

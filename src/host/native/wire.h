// The wire: a buffer that C++ and JavaScript share, through which every value is passed.
// Optimised JavaScript builds a Vector3 from three words far faster than V8's C++ interface can.
// src/host/wire/buffer.ts is the JavaScript side, and describes the format.
#pragma once

#include <vector>

#include "engine.h"

namespace host::wire {

constexpr uint32_t WORD_COUNT = 16 * 1024 * 1024;

enum Header { BASE, END, STATUS, FIRST_OPERAND, SECOND_OPERAND, VALUE_COUNT, HEADER_WORDS };

/** Below FREED, the values are the engine's GDExtensionCallErrorType. */
enum Status : uint32_t { OK, FREED = 16, TOO_LARGE, TOO_DEEP, INVALID_OPERATION };

extern uint32_t *words;

bool allocate();
void release();

class Reader {
public:
  /** The next value; nil with `status` set when its handle is invalid. */
  Variant read();
  Status status = OK;

private:
  Variant read_list(uint32_t count);
  Variant read_record(uint32_t count);
  const uint32_t *cursor = words + words[BASE];
};

class Writer {
public:
  /** When `is_plain`, arrays and dictionaries are serialized recursively instead of passed by handle. */
  explicit Writer(bool is_plain) : is_plain(is_plain) {}
  void write(const Variant &value, int depth = 0);
  /** Ends the message. After a failure, JavaScript reads none of it. */
  Status finish();

private:
  uint32_t *append(uint32_t tag, uint32_t extra, uint64_t payload_words = 0);
  void write_string(const void *string);
  void write_handle(const Variant &value, Type type);
  void write_object(const Variant &value);
  void write_list(const Variant &array, int depth);
  void write_record(const Variant &dictionary, int depth);

  const bool is_plain;
  uint32_t cursor = words[BASE];
  Status status = OK;
  std::vector<uint32_t> new_handles;
};

} // namespace host::wire

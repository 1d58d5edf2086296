#include "handles.h"

#include <deque>
#include <unordered_map>
#include <utility>
#include <vector>

namespace host::handles {

namespace {

// Estimates: the engine does not report the size of a value.
constexpr int64_t VALUE_BYTES = 1024;
constexpr int64_t ELEMENT_BYTES = 64;

struct Entry {
  Variant value;
  GDObjectInstanceID object_id = 0;
  int64_t external_bytes = 0;
  bool is_retained = false;
};

// A deque, so that the address of an entry is stable while more are added.
std::deque<Entry> &entries = *new std::deque<Entry>;
std::vector<uint32_t> free_handles;
std::unordered_map<GDObjectInstanceID, uint32_t> handles_by_object;
int64_t external_bytes_change = 0;

void set_external_bytes(Entry &entry, int64_t external_bytes) { external_bytes_change += external_bytes - std::exchange(entry.external_bytes, external_bytes); }

void estimate_external_bytes(Entry &entry, Type type) {
  const TypeOperations &operations = engine.types[type];
  const int64_t count = operations.size ? entry.value.get_size(type) : 0;
  set_external_bytes(entry, VALUE_BYTES + count * (operations.element_bytes ? operations.element_bytes : ELEMENT_BYTES));
}

/** Empties an entry. The caller destroys the value last, as that can run scripts which call back into the host. */
Variant take_value(Entry &entry) {
  if (entry.object_id) handles_by_object.erase(std::exchange(entry.object_id, 0));
  set_external_bytes(entry, 0);
  entry.is_retained = false;
  return std::move(entry.value);
}

} // namespace

uint32_t retain(const Variant &value, Type type, bool &is_new) {
  const GDObjectInstanceID object_id = type == TYPE(OBJECT) ? engine.variant_get_object_instance_id(&value) : 0;
  const auto existing = object_id ? handles_by_object.find(object_id) : handles_by_object.end();
  is_new = existing == handles_by_object.end();
  if (!is_new) return existing->second;

  if (free_handles.empty()) {
    free_handles.push_back(uint32_t(entries.size()));
    entries.emplace_back();
  }
  const uint32_t handle = free_handles.back();
  free_handles.pop_back();
  Entry &entry = entries[handle];
  entry.value = value;
  entry.object_id = object_id;
  entry.is_retained = true;
  estimate_external_bytes(entry, type);
  if (object_id) handles_by_object.emplace(object_id, handle);
  return handle;
}

const Variant *find(uint32_t handle) {
  if (handle >= entries.size()) return nullptr;
  const Entry &entry = entries[handle];
  if (!entry.is_retained || (entry.object_id && !engine.object_get_instance_from_id(entry.object_id))) return nullptr;
  return &entry.value;
}

void clear(uint32_t handle) {
  if (handle < entries.size()) take_value(entries[handle]);
}

void release(uint32_t handle) {
  if (handle >= entries.size()) return;
  const Variant last = take_value(entries[handle]);
  free_handles.push_back(handle);
}

void release_all() {
  for (Entry &entry : entries) take_value(entry);
}

void update_external_bytes(uint32_t handle) {
  if (const Variant *value = find(handle)) estimate_external_bytes(entries[handle], value->get_type());
}

int64_t take_external_bytes_change() { return std::exchange(external_bytes_change, 0); }

} // namespace host::handles

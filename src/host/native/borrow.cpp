#include "borrow.h"

#include "handles.h"

namespace host {

BorrowedArray::BorrowedArray(uint32_t handle, bool is_writable) {
  const Variant *value = handles::find(handle);
  const Type type = value ? value->get_type() : TYPE(NIL);
  if (!engine.types[type].element_bytes) return;
  operations = &engine.types[type];
  handles::update_external_bytes(handle);
  void *array = value->get_contents(type);
  const int64_t count = value->get_size(type);
  // A writable element triggers copy-on-write, so it is requested before the second reference exists.
  if (count > 0) memory = (is_writable ? operations->get_element : operations->get_const_element)(array, 0);
  byte_count = size_t(count) * operations->element_bytes;
  operations->copy(reference, &array);
}

BorrowedArray::~BorrowedArray() {
  if (operations) operations->destroy(reference);
}

} // namespace host

#include "callables.h"

#include <memory>
#include <mutex>
#include <vector>

#include "runtime.h"
#include "wire.h"

namespace host::callables {

namespace {

struct Function {
  uint32_t id;
  uint32_t key;
  bool is_plain;
  GDObjectInstanceID owner;
  Variant fallback;
};

// Any thread may release a Callable, at any time up to the engine's exit.
std::mutex &released_mutex = *new std::mutex;
std::vector<uint32_t> &released = *new std::vector<uint32_t>;

const Function &get_function(void *userdata) { return *static_cast<Function *>(userdata); }

void call(void *userdata, const GDExtensionConstVariantPtr *arguments, GDExtensionInt count,
          GDExtensionVariantPtr result, GDExtensionCallError *error) {
  error->error = GDEXTENSION_CALL_OK;
  const Function &function = get_function(userdata);
  if (!runtime::can_call()) {
    if (function.fallback.get_type() != TYPE(CALLABLE)) return;
    engine.variant_call(const_cast<Variant *>(&function.fallback), create_name("call").get(), nullptr, 0, result, error);
    return;
  }
  wire::Writer writer(function.is_plain);
  for (GDExtensionInt index = 0; index < count; index++) writer.write(*static_cast<const Variant *>(arguments[index]));
  wire::words[wire::STATUS] = writer.finish();
  wire::words[wire::FIRST_OPERAND] = function.id;
  wire::words[wire::SECOND_OPERAND] = uint32_t(count);
  if (runtime::dispatch()) *static_cast<Variant *>(result) = wire::Reader().read();
}

GDExtensionBool is_valid(void *userdata) {
  const GDObjectInstanceID owner = get_function(userdata).owner;
  return !owner || engine.object_get_instance_from_id(owner);
}

GDExtensionBool is_equal(void *first, void *second) {
  const Function &a = get_function(first), &b = get_function(second);
  return a.key == b.key && a.owner == b.owner;
}

void release(void *userdata) {
  // Deleted after the mutex is unlocked, because its fallback may hold the last reference to another of these.
  const std::unique_ptr<Function> function(static_cast<Function *>(userdata));
  const std::lock_guard guard(released_mutex);
  released.push_back(function->id);
}

} // namespace

Variant create(uint32_t id, uint32_t key, bool is_plain, GDObjectInstanceID owner, const Variant &fallback) {
  GDExtensionCallableCustomInfo2 info{};
  info.callable_userdata = new Function{id, key, is_plain, owner, fallback};
  info.token = engine.library;
  info.object_id = owner;
  info.call_func = call;
  info.is_valid_func = is_valid;
  info.free_func = release;
  info.hash_func = [](void *userdata) { return get_function(userdata).key; };
  info.equal_func = is_equal;
  Opaque<TYPE(CALLABLE), 16> callable;
  engine.callable_custom_create2(callable.get(), &info);
  return {TYPE(CALLABLE), callable.get()};
}

Variant take_released() {
  const std::lock_guard guard(released_mutex);
  if (released.empty()) return {};
  const int64_t id = released.back();
  released.pop_back();
  return {TYPE(INT), &id};
}

} // namespace host::callables

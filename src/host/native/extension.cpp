// The GDExtension's entry point. It adds one class with one static method: GodotECSHost.start(source, path).
#include "engine.h"
#include "platform.h"
#include "runtime.h"

namespace host {

namespace {

constexpr const char *CLASS_NAME = "GodotECSHost";
constexpr uint32_t NIL_IS_VARIANT = 1 << 17;

void start(void *, GDExtensionClassInstancePtr, const GDExtensionConstVariantPtr *arguments, GDExtensionInt count,
           GDExtensionVariantPtr result, GDExtensionCallError *error) {
  if (count != 2) {
    *error = {count < 2 ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, 2};
    return;
  }
  error->error = GDEXTENSION_CALL_OK;
  const auto get_string = [&](int index) { return static_cast<const Variant *>(arguments[index])->to_utf8(); };
  *static_cast<Variant *>(result) = runtime::start(get_string(0), get_string(1));
}

void register_class() {
  const Name class_name = create_name(CLASS_NAME), method_name = create_name("start"), no_name = create_name("");
  const String no_hint;
  GDExtensionClassCreationInfo5 type{};
  type.is_abstract = true;
  type.is_exposed = true;
  type.free_instance_func = [](void *, GDExtensionClassInstancePtr) {};
  engine.classdb_register_extension_class5(engine.library, class_name.get(), create_name("Object").get(), &type);

  GDExtensionPropertyInfo returned{TYPE(NIL), no_name.get(), no_name.get(), 0, no_hint.get(), NIL_IS_VARIANT};
  GDExtensionClassMethodInfo method{};
  method.name = method_name.get();
  method.call_func = start;
  method.method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_STATIC | GDEXTENSION_METHOD_FLAG_VARARG;
  method.has_return_value = true;
  method.return_value_info = &returned;
  engine.classdb_register_extension_class_method(engine.library, class_name.get(), &method);
}

void initialize(void *, GDExtensionInitializationLevel level) {
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  runtime::set_main_thread();
  register_class();
  // Shutdown comes after the tree's nodes are freed, and before GDScript ends: a lambda cannot be released later.
  const GDExtensionMainLoopCallbacks callbacks{nullptr, runtime::stop, runtime::pump};
  engine.register_main_loop_callbacks(engine.library, &callbacks);
}

void deinitialize(void *, GDExtensionInitializationLevel level) {
  runtime::stop();
  if (level == GDEXTENSION_INITIALIZATION_SCENE) {
    engine.classdb_unregister_extension_class(engine.library, create_name(CLASS_NAME).get());
  }
}

} // namespace

} // namespace host

extern "C" HOST_EXPORT GDExtensionBool godotecs_host_init(GDExtensionInterfaceGetProcAddress lookup,
                                                          GDExtensionClassLibraryPtr library,
                                                          GDExtensionInitialization *initialization) {
  if (!host::load_engine(lookup, library)) return false;
  *initialization = {GDEXTENSION_INITIALIZATION_SCENE, nullptr, host::initialize, host::deinitialize};
  return true;
}

#include "engine.h"

namespace host {

Engine engine;

namespace {

// A built-in method's hash covers its signature, and is the same in every Godot 4.
constexpr GDExtensionInt SIZE_HASH = 3173160232;
constexpr GDExtensionInt RESIZE_HASH = 848867239;
constexpr GDExtensionInt KEYS_HASH = 4144163970;
constexpr int32_t DEFAULT_CONSTRUCTOR = 0;
constexpr int32_t COPY_CONSTRUCTOR = 1;
constexpr int32_t STRING_FROM_NAME_CONSTRUCTOR = 2;

struct BorrowableType {
  Type type;
  const char *name;
  uint32_t element_bytes;
};

constexpr BorrowableType BORROWABLE_TYPES[] = {
    {TYPE(PACKED_BYTE_ARRAY), "byte", 1},        {TYPE(PACKED_INT32_ARRAY), "int32", 4},
    {TYPE(PACKED_INT64_ARRAY), "int64", 8},      {TYPE(PACKED_FLOAT32_ARRAY), "float32", 4},
    {TYPE(PACKED_FLOAT64_ARRAY), "float64", 8},  {TYPE(PACKED_VECTOR2_ARRAY), "vector2", 8},
    {TYPE(PACKED_VECTOR3_ARRAY), "vector3", 12}, {TYPE(PACKED_COLOR_ARRAY), "color", 16},
    {TYPE(PACKED_VECTOR4_ARRAY), "vector4", 16},
};

void load_types(GDExtensionInterfaceGetProcAddress lookup) {
  for (int index = TYPE(BOOL); index < TYPE(VARIANT_MAX); index++) {
    const Type type = Type(index);
    TypeOperations &operations = engine.types[type];
    operations.to_variant = engine.get_variant_from_type_constructor(type);
    operations.contents = engine.variant_get_ptr_internal_getter(type);
    operations.destroy = engine.variant_get_ptr_destructor(type);
  }
  const Name size = create_name("size");
  for (int index = TYPE(DICTIONARY); index < TYPE(VARIANT_MAX); index++) {
    const Type type = Type(index);
    TypeOperations &operations = engine.types[type];
    operations.construct_default = engine.variant_get_ptr_constructor(type, DEFAULT_CONSTRUCTOR);
    operations.copy = engine.variant_get_ptr_constructor(type, COPY_CONSTRUCTOR);
    operations.size = engine.variant_get_ptr_builtin_method(type, size.get(), SIZE_HASH);
  }
  for (const auto &[type, name, element_bytes] : BORROWABLE_TYPES) {
    TypeOperations &operations = engine.types[type];
    using Element = decltype(operations.get_element);
    const std::string function = std::string("packed_") + name + "_array_operator_index";
    operations.get_element = reinterpret_cast<Element>(lookup(function.c_str()));
    operations.get_const_element = reinterpret_cast<Element>(lookup((function + "_const").c_str()));
    operations.element_bytes = element_bytes;
  }
  engine.string_from_name = engine.variant_get_ptr_constructor(TYPE(STRING), STRING_FROM_NAME_CONSTRUCTOR);
  engine.resize_array = engine.variant_get_ptr_builtin_method(TYPE(ARRAY), create_name("resize").get(), RESIZE_HASH);
  engine.dictionary_keys = engine.variant_get_ptr_builtin_method(TYPE(DICTIONARY), create_name("keys").get(), KEYS_HASH);
}

} // namespace

bool load_engine(GDExtensionInterfaceGetProcAddress lookup, GDExtensionClassLibraryPtr library) {
  engine.library = library;
#define LOAD(name, Signature)                                                  \
  engine.name = reinterpret_cast<GDExtensionInterface##Signature>(lookup(#name)); \
  if (!engine.name) return false;
  ENGINE_FUNCTIONS(LOAD)
#undef LOAD
  load_types(lookup);
  return true;
}

Name create_name(const char *text) {
  Name name;
  engine.string_name_new_with_utf8_chars(name.get(), text);
  return name;
}

String name_to_string(const void *name) {
  String string;
  engine.string_from_name(string.get(), &name);
  return string;
}

Variant Variant::create_empty(Type type) {
  alignas(8) uint8_t contents[16];
  engine.types[type].construct_default(contents, nullptr);
  Variant variant(type, contents);
  engine.types[type].destroy(contents);
  return variant;
}

int64_t Variant::get_size(Type type) const {
  int64_t count = 0;
  engine.types[type].size(get_contents(type), nullptr, &count, 0);
  return count;
}

std::string Variant::to_utf8() const {
  if (get_type() != TYPE(STRING)) return {};
  const void *string = get_contents(TYPE(STRING));
  std::string text(engine.string_to_utf8_chars(string, nullptr, 0), '\0');
  engine.string_to_utf8_chars(string, text.data(), text.size());
  return text;
}

} // namespace host

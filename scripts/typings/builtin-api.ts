// The part of Godot's API that the host cannot query from ClassDB at run time: the host's `BuiltinApi`.
import type { ApiEnum, ExtensionApi } from "./extension-api.ts";
import { createSignatureTable } from "./signatures.ts";

function getNames(items: readonly { name: string }[] = []): string[] {
  return items.map(({ name }) => name);
}

function createEnumTable(enums: readonly ApiEnum[] = []): Record<string, Record<string, number>> {
  return Object.fromEntries(
    enums.map(({ name, values }) => [name, Object.fromEntries(values.map((member) => [member.name, member.value]))]),
  );
}

export function createBuiltinApi(api: ExtensionApi): object {
  const classesByName = new Map(api.builtin_classes.map((type) => [type.name, type]));
  // This list is in the order of Variant.Type, and has Object, which builtin_classes lacks.
  const typeNames = getNames(api.builtin_class_sizes[0].sizes).filter((name) => name !== "Variant");
  return {
    types: typeNames.map((name) => {
      // Strings are converted to JavaScript strings.
      const type = name.startsWith("String") ? undefined : classesByName.get(name);
      return {
        name,
        methods: getNames(type?.methods?.filter((method) => !method.is_static)),
        statics: getNames(type?.methods?.filter((method) => method.is_static)),
        members: getNames(type?.members),
        constants: getNames(type?.constants),
        enums: createEnumTable(type?.enums),
        isIndexed: Boolean(type?.indexing_return_type),
        isKeyed: Boolean(type?.is_keyed),
      };
    }),
    enums: createEnumTable(api.global_enums),
    functions: getNames(api.utility_functions),
    signatures: createSignatureTable(api),
    version: api.header.version_major * 256 + api.header.version_minor,
  };
}

// The `godot` module: one flat, lazy namespace, with the same shape as in GodotJS.
import { EcsError } from "../core/errors.ts";
import { createBuiltinClasses } from "./builtins.ts";
import { addGodotJsMembers, createPackedByteArray } from "./containers.ts";
import { callMethod, Member } from "./members.ts";
import { builtinApi } from "./native.ts";
import { hasClass, getEngineClass, objectCodec, initializeClassDb, getSingleton } from "./objects.ts";
import { createUtility, isInstanceValid } from "./utilities.ts";
import { setCodecs, type Codec } from "./wire/buffer.ts";
import * as Tag from "./wire/tag.ts";

export function createGodotModule(): Record<string, unknown> {
  const codecs = new Map<number, Codec>([[Tag.Object, objectCodec]]);
  const builtins = createBuiltinClasses(codecs);
  codecs.get(Tag.PackedByteArray)!.convertBuffer = createPackedByteArray;
  setCodecs(codecs);
  addGodotJsMembers(builtins);
  initializeClassDb();
  const engine = getSingleton("Engine");
  const hasSingleton = new Member("Engine", "has_singleton");

  const members: Record<string | symbol, unknown> = Object.assign(Object.create(null), builtins);
  for (const name of builtinApi.functions) members[name] = createUtility(name);
  for (const [name, values] of Object.entries(builtinApi.enums)) {
    Object.assign(members, values, { [name]: values });
  }
  members.Variant = { Type: members["Variant.Type"], Operator: members["Variant.Operator"] };
  members.is_instance_valid = isInstanceValid;

  function loadMember(name: string): unknown {
    if (callMethod(engine, hasSingleton, [name])) return getSingleton(name);
    if (hasClass(name)) return getEngineClass(name);
    throw new EcsError("E217", `The godot module has no "${name}". Check the spelling, and this Godot's version.`);
  }
  return new Proxy(members, {
    get: (_, name) => members[name] ?? (typeof name === "string" ? (members[name] = loadMember(name)) : undefined),
  });
}

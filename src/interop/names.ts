// Lookup of definitions and their fields by their GDScript names.
import { ArgumentError, formatSuggestion, formatAlternatives, isTypoOf, formatValue } from "../core/errors.ts";
import type { ComponentKind, ComponentType } from "../core/schema/component-type.ts";
import type { Field } from "../core/schema/field.ts";
import { registry } from "../core/schema/registry.ts";
import type { AnyComponent, Definition } from "../core/schema/types.ts";
import { createTypeError } from "./arguments.ts";

/** For error messages: the display name of each kind, and the GDScript methods that define it and use it. */
const KIND_DESCRIPTIONS: Readonly<Record<ComponentKind, readonly [noun: string, define: string, use: string]>> = {
  data: ["component", "define_component", "spawn, set_component and get_component"],
  tag: ["tag", "define_component", "spawn, add_component and has_component"],
  shared: ["shared component", "define_shared_component", "spawn, set_component and get_component"],
  object: ["object component", "define_component", "add_component and has_component"],
  buffer: ["buffer", "define_buffer", "get_buffer and push_buffer"],
  singleton: ["singleton", "define_singleton", "get_singleton and set_singleton"],
  blob: ["blob asset", "define_component", "a Dictionary in a field that references it"],
  event: ["event", "define_event", "send_event and read_events"],
  relation: ["relation", "define_relation", "relate and get_targets"],
};

const ATTACHABLE_KINDS: readonly ComponentKind[] = ["data", "tag", "shared", "object"];

/** No definition has the name, but one may be added later. */
export class UndefinedNameError extends ArgumentError {
  /** The name is close to that of an existing definition. */
  readonly isTypo: boolean;

  constructor(message: string, isTypo: boolean) {
    super("E231", message);
    this.isTypo = isTypo;
  }
}

/** Returns the attachable component named `name`. Throws for an unknown `name`, suggesting the closest match. */
export function getComponentByName(name: unknown): AnyComponent {
  const definition = registry.find(name as string);
  return definition?.type.attachable ? (definition as AnyComponent) : throwNameError(name, ATTACHABLE_KINDS);
}

/**
 * Returns the definition named `name`, which must be of one of `kinds`. Throws otherwise, suggesting the closest match.
 */
export function getDefinitionByName<K extends ComponentKind>(name: unknown, ...kinds: K[]): Definition<unknown, K> {
  const definition = registry.find(name as string);
  return kinds.includes(definition?.kind as K) ? (definition as Definition<unknown, K>) : throwNameError(name, kinds);
}

function throwNameError(name: unknown, kinds: readonly ComponentKind[]): never {
  const [noun, define] = KIND_DESCRIPTIONS[kinds[0]];
  if (typeof name !== "string") throw createTypeError(`The name of the ${noun}`, name, "a String");
  const other = registry.find(name);
  if (other) {
    const [otherNoun, , use] = KIND_DESCRIPTIONS[other.kind];
    throw new ArgumentError("E231", `${formatValue(name)} is of kind "${otherNoun}", expected "${noun}". Use ${use}.`);
  }
  const names = registry.all().flatMap(({ type }) => (kinds.includes(type.kind) ? [type.name] : []));
  throw new UndefinedNameError(
    `Unknown ${noun} ${formatValue(name)}.${formatSuggestion(name, names)} Define a new one with Ecs.${define}.`,
    names.some((candidate) => Math.abs(candidate.length - name.length) <= 2 && isTypoOf(name, candidate)),
  );
}

/** Converts `requestId` to `request_id`, and `maxHPBonus` to `max_hp_bonus`. */
export function toSnakeCase(name: string): string {
  return name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_").toLowerCase();
}

export interface NamedField {
  /** `name` is the field's GDScript name, and `key` its TypeScript name. */
  readonly name: string;
  readonly key: string;
  /** `Component.field`, for error messages. */
  readonly label: string;
  readonly field: Field;
}

/** Keyed by `type.fields`, because a hot reload that changes only hints replaces that object but not the type. */
const fieldsByType = new WeakMap<ComponentType["fields"], ReadonlyMap<string, NamedField>>();

function cacheNamedFields(type: ComponentType, rename: (key: string) => string): ReadonlyMap<string, NamedField> {
  const keys = Object.keys(type.fields);
  const convertedNames = keys.map(rename);
  const entries = keys.map((key, index): [string, NamedField] => {
    // Fields whose converted names would collide keep their original keys.
    const name =
      convertedNames.indexOf(convertedNames[index]) === convertedNames.lastIndexOf(convertedNames[index])
        ? convertedNames[index]
        : key;
    return [name, { name, key, label: `${type.name}.${name}`, field: type.fields[key] }];
  });
  fieldsByType.set(type.fields, new Map(entries));
  return fieldsByType.get(type.fields)!;
}

/** Returns the fields of `type` by GDScript name, in definition order. */
export function getNamedFields(type: ComponentType): ReadonlyMap<string, NamedField> {
  return fieldsByType.get(type.fields) ?? cacheNamedFields(type, toSnakeCase);
}

/** Disables the snake_case conversion for `type`, which was defined in GDScript. */
export function preserveFieldNames(type: ComponentType): void {
  cacheNamedFields(type, (key) => key);
}

/** Returns the field with the GDScript name `name`. Throws for an unknown `name`, suggesting the closest match. */
export function getFieldByName(type: ComponentType, name: string): NamedField {
  const fields = getNamedFields(type);
  const namedField = fields.get(name);
  if (namedField) return namedField;
  const hint = formatAlternatives(name, fields.keys()) || " It has no fields; pass {}.";
  throw new ArgumentError("E231", `${type.name} has no field ${formatValue(name)}.${hint}`);
}

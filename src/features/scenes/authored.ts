// Reads the `components` Dictionary of an authoring node. A scene can be older than the definitions, so an invalid
// component or field is skipped with a diagnostic, and the valid ones are used.
import { EcsError } from "../../core/errors.ts";
import type { Entity } from "../../core/schema/entity.ts";
import type { Field } from "../../core/schema/field.ts";
import type { AnyComponent } from "../../core/schema/types.ts";
import { validateSetEnabled } from "../../core/world/access.ts";
import { type Dictionary, isDictionary, createTypeError } from "../../interop/arguments.ts";
import { getComponentByName, getFieldByName } from "../../interop/names.ts";
import type { Variants } from "../../interop/variants.ts";

/** Stored with a component's fields. It is false if an enableable component starts disabled. */
export const ENABLED_KEY = "$enabled";

export interface AuthoredComponent {
  readonly definition: AnyComponent;
  /** The fields that the node stores, in the form that `world.set` accepts. */
  readonly values: Dictionary;
  readonly enabled: boolean;
}

export interface AuthoringDiagnostic {
  readonly component: string;
  /** Undefined if the diagnostic applies to the entire component. */
  readonly field?: string;
  readonly message: string;
}

export interface AuthoredData {
  /** Keyed by component name. */
  readonly components: Map<string, AuthoredComponent>;
  readonly diagnostics: AuthoringDiagnostic[];
}

/** Resolves `reference`, the node path stored in an entity field, to an entity. */
export type ReferenceResolver = (reference: unknown, label: string) => Entity;

/** A component that has an entry in `migrationErrors` is skipped, with that error as its diagnostic. */
export function readAuthoredData(
  variants: Variants,
  stored: unknown,
  resolve: ReferenceResolver,
  migrationErrors?: ReadonlyMap<string, EcsError>,
): AuthoredData {
  const authored: AuthoredData = { components: new Map(), diagnostics: [] };
  const collectError = (component: string, field: string | undefined, read: () => void): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof EcsError)) throw error;
      authored.diagnostics.push({ component, field, message: error.message });
    }
  };
  for (const [name, fields] of getEntries(stored)) {
    collectError(name, undefined, () => {
      if (migrationErrors?.has(name)) throw migrationErrors.get(name);
      const definition = getComponentByName(name);
      if (!isDictionary(fields)) throw createTypeError(`The value of ${name}`, fields, "a Dictionary of its fields");
      const component = { definition, values: {} as Dictionary, enabled: true };
      for (const [fieldName, variant] of Object.entries(fields)) {
        collectError(name, fieldName, () => {
          if (fieldName === ENABLED_KEY) {
            validateSetEnabled(definition.type, variant as boolean);
            component.enabled = variant as boolean;
            return;
          }
          const { key, field, label } = getFieldByName(definition.type, fieldName);
          const resolved = mapReferences(field, variant, (reference) => variants.toEntity(resolve(reference, label)));
          component.values[key] = variants.fromField(field, resolved, label);
        });
      }
      authored.components.set(name, component);
    });
  }
  return authored;
}

/** A Dictionary with a non-string key is converted to a Map, so `stored` can be either. */
export function getEntries(stored: unknown): [string, unknown][] {
  if (stored instanceof Map) return Array.from(stored, ([key, value]) => [String(key), value]);
  return isDictionary(stored) ? Object.entries(stored) : [];
}

/** Returns a copy of `variant` in which `replace` has been applied to each entity reference. */
export function mapReferences(field: Field, variant: unknown, replace: (reference: unknown) => unknown): unknown {
  if (field.kind === "entity") return replace(variant);
  const { element } = field;
  return element && Array.isArray(variant) ? variant.map((item) => mapReferences(element, item, replace)) : variant;
}

export function hasEntityReferences(field: Field): boolean {
  return field.element ? hasEntityReferences(field.element) : field.kind === "entity";
}

/** Returns the default of `field` in its stored form, with `nullReference` for each entity reference. */
export function getDefaultVariant(variants: Variants, field: Field, nullReference: unknown): unknown {
  const { element, length } = field;
  if (element) return Array.from({ length: length! }, () => getDefaultVariant(variants, element, nullReference));
  return field.kind === "entity" ? nullReference : variants.toField(field, field.default);
}

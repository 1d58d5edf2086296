// The facade's methods for one entity and its components.
import { EcsError } from "../core/errors.ts";
import type { Entity } from "../core/schema/entity.ts";
import { type VectorKind, VECTOR_KINDS } from "../core/schema/field-kinds.ts";
import type { Field } from "../core/schema/field.ts";
import type { AnyComponent } from "../core/schema/types.ts";
import { type Dictionary, validateBool, validateString } from "../interop/arguments.ts";
import { getComponentByName, getDefinitionByName, getFieldByName } from "../interop/names.ts";
import { type FacadeContext, type Methods, validateAliveEntity, formatEntity } from "../runtime/facade-context.ts";

function getEmptyValue({ kind, default: defaultValue }: Field): unknown {
  if (kind === "array") return [];
  if (kind in VECTOR_KINDS) return VECTOR_KINDS[kind as VectorKind];
  return { number: 0, boolean: false, string: "" }[typeof defaultValue as "number"] ?? null;
}

/** Returns the component named `name`. Throws unless it is enableable. */
export function getEnableableComponent(name: unknown): AnyComponent {
  const component = getComponentByName(name);
  if (component.type.enableable) return component;
  throw new EcsError("E234", `${name} is not enableable. Define it with the option {"enableable": true}.`);
}

export function createEntityMethods(context: FacadeContext) {
  const { getWorld, variants } = context;
  const validateEntity = (variant: unknown): Entity => validateAliveEntity(context, variant);

  function throwMissingComponent(entity: Entity, { name }: AnyComponent): never {
    const message = `The entity ${formatEntity(context, entity)} has no ${name}`;
    throw new EcsError("E234", `${message}. Add it, or check with Ecs.has_component first.`);
  }

  function getValues(entity: Entity, component: AnyComponent): Dictionary {
    return (getWorld().tryGet(entity, component) as Dictionary | undefined) ?? throwMissingComponent(entity, component);
  }

  /** Rejects an object component, whose JavaScript object has no Variant representation. */
  function getReadableComponent(name: unknown): AnyComponent {
    const component = getComponentByName(name);
    return component.kind === "object" ? getDefinitionByName(name, "data", "tag", "shared") : component;
  }

  return {
    isAlive: (entity: unknown) => getWorld().isAlive(variants.fromEntity(entity)),
    hasComponent: (entity: unknown, name: unknown) =>
      getWorld().has(variants.fromEntity(entity), getComponentByName(name)),
    removeComponent: (entity: unknown, name: unknown) =>
      getWorld().remove(validateEntity(entity), getComponentByName(name)),
    isComponentEnabled: (entity: unknown, name: unknown) =>
      getWorld().isEnabled(validateEntity(entity), getComponentByName(name)),

    destroy(entity: unknown) {
      getWorld().destroy(validateEntity(entity));
      return true;
    },

    destroyWithChildren(entity: unknown) {
      getWorld().destroyWithChildren(validateEntity(entity));
      return true;
    },

    getComponentNames(entity: unknown) {
      const { types } = getWorld().archetypeOf(validateEntity(entity));
      return context.packed.fromStrings(types.map(({ name }) => name).sort());
    },

    getComponent(entity: unknown, name: unknown) {
      const component = getReadableComponent(name);
      return variants.toValues(component.type, getValues(validateEntity(entity), component));
    },

    addComponent(entity: unknown, name: unknown, values: unknown) {
      const component = getComponentByName(name);
      getWorld().add(validateEntity(entity), component, variants.fromValues(component.type, values));
      return true;
    },

    setComponent(entity: unknown, name: unknown, values: unknown) {
      const component = getComponentByName(name);
      getWorld().set(validateEntity(entity), component, variants.fromValues(component.type, values));
      return true;
    },

    getField(entity: unknown, name: unknown, fieldName: unknown) {
      const component = getReadableComponent(name);
      const { key, field } = getFieldByName(component.type, validateString(fieldName, '"field"'));
      try {
        return variants.toField(field, getValues(validateEntity(entity), component)[key]);
      } catch (error) {
        // Null would abort a caller that assigns the result to a typed variable.
        context.report(error);
        return variants.toField(field, getEmptyValue(field));
      }
    },

    setField(entity: unknown, name: unknown, fieldName: unknown, value: unknown) {
      const component = getReadableComponent(name);
      const { key, field, label } = getFieldByName(component.type, validateString(fieldName, '"field"'));
      const values: Dictionary = {};
      values[key] = variants.fromField(field, value, label);
      getWorld().set(validateEntity(entity), component, values);
      return true;
    },

    setComponentEnabled(variant: unknown, name: unknown, enabled: unknown) {
      const component = getEnableableComponent(name);
      const entity = validateEntity(variant);
      if (!getWorld().has(entity, component)) throwMissingComponent(entity, component);
      getWorld().setEnabled(entity, component, validateBool(enabled, '"enabled"'));
      return true;
    },
  } satisfies Methods;
}

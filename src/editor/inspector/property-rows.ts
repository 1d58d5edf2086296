// Components as rows of Godot's inspector: a heading for each component, then its fields. Both authoring nodes and the
// debugger show such a property list; a script in addons/godotecs/features/scenes converts it to properties.
import type { ComponentType } from "../../core/schema/component-type.ts";
import type { Field } from "../../core/schema/field.ts";
import { type AuthoredData, ENABLED_KEY, getDefaultVariant, getEntries } from "../../features/scenes/authored.ts";
import { type Dictionary, isDictionary } from "../../interop/arguments.ts";
import { type NamedField, getNamedFields, toSnakeCase } from "../../interop/names.ts";
import type { Variants } from "../../interop/variants.ts";
import { getIconCandidates, getTitle } from "./catalog.ts";
import { type Control, type ControlStyle, createFieldControl } from "./controls.ts";

export interface Heading {
  readonly kind: "heading";
  readonly component: string;
  readonly label: string;
  readonly icon: string;
  readonly tooltip: string;
  readonly removable: boolean;
  /** Present only for an enableable component. */
  readonly enabled?: boolean;
  readonly warning?: string;
}

export interface FieldRow extends Control {
  /**
   * A "retained" row shows a stored value that matches no current field, and a "text" row a value that has no control.
   */
  readonly kind: "field" | "retained" | "text";
  readonly component: string;
  readonly field: string;
  readonly label: string;
  readonly value: unknown;
  readonly default?: unknown;
  readonly tooltip?: string;
  readonly header?: string;
  readonly locked?: boolean;
  readonly warning?: string;
}

export type Row = Heading | FieldRow;

const RETAINED_NOTE = "The value is retained and saved unchanged.";
const TRANSIENT_NOTE = "Transient: it is never saved, so it starts at its default.";

export function createHeading(type: ComponentType, enabled: boolean, removable: boolean): Heading {
  const { name } = type;
  const tooltip = type.kind === "data" ? name : `${name} (${type.kind})`;
  const heading = {
    kind: "heading",
    component: name,
    label: getTitle(name),
    icon: getIconCandidates(type),
    tooltip,
    removable,
  };
  return (type.enableable ? { ...heading, enabled } : heading) as Heading;
}

/** `value` is a Variant. */
export function createFieldRow(
  component: string,
  namedField: NamedField,
  value: unknown,
  style: ControlStyle,
): FieldRow {
  const { name, field } = namedField;
  const { tooltip = "", header = "" } = field.hints;
  return {
    kind: "field",
    component,
    field: name,
    label: formatLabel(name),
    value,
    tooltip,
    header,
    ...createFieldControl(field, style),
  };
}

export function getVisibleFields(type: ComponentType): NamedField[] {
  return [...getNamedFields(type).values()].filter(({ field }) => !field.hints.hidden);
}

/** Converts `max_speed` to "Max Speed". */
function formatLabel(name: string): string {
  return (
    toSnakeCase(name)
      .replace(/(?:^|_)+(.)/g, (_, letter: string) => ` ${letter.toUpperCase()}`)
      .trim() || name
  );
}

/** Creates the rows for a node's `components`. `emptyPath` is an empty NodePath. */
export function createAuthoredRows(
  variants: Variants,
  stored: unknown,
  authored: AuthoredData,
  emptyPath: unknown,
): Row[] {
  return getEntries(stored).flatMap(([component, fields]): Row[] => {
    const storedFields: Dictionary = isDictionary(fields) ? fields : {};
    const findDiagnostic = (field?: string): string | undefined =>
      authored.diagnostics.find((diagnostic) => diagnostic.component === component && diagnostic.field === field)
        ?.message;
    const createRetainedRow = (field: string, diagnostic = ""): FieldRow => {
      const warning = diagnostic && `${diagnostic} ${RETAINED_NOTE}`;
      return {
        kind: "retained",
        component,
        field,
        label: field,
        value: null,
        type: 0,
        hint: 0,
        hint_string: "",
        warning,
      };
    };

    const resolved = authored.components.get(component);
    if (!resolved) {
      const warning = `${findDiagnostic()} Its values are retained and saved unchanged.`;
      const heading = { component, label: component, icon: "", tooltip: component, removable: true, warning };
      return [{ kind: "heading", ...heading }, ...Object.keys(storedFields).map((field) => createRetainedRow(field))];
    }

    const { type } = resolved.definition;
    const rows = getVisibleFields(type).map((namedField): FieldRow => {
      const { name, key, field } = namedField;
      const defaultValue = getDefaultVariant(variants, field, emptyPath);
      const diagnostic = findDiagnostic(name);
      let value = key in resolved.values ? variants.toField(field, resolved.values[key]) : defaultValue;
      // A path or a resource is shown as stored even if it does not resolve, because the user may still be editing it.
      if (isShownAsStored(field, storedFields[name], variants, emptyPath)) value = storedFields[name];
      const row = { ...createFieldRow(component, namedField, value, "scene"), default: defaultValue };
      if (diagnostic) return value === storedFields[name] ? { ...row, warning: diagnostic } : row;
      if (!field.hints.transient) return row;
      return { ...row, locked: !(name in storedFields), tooltip: `${row.tooltip}\n${TRANSIENT_NOTE}`.trim() };
    });
    const isShown = (name: string): boolean => rows.some((row) => row.field === name && row.warning);
    const unknownFields = Object.keys(storedFields).filter((name) => findDiagnostic(name) && !isShown(name));
    const heading = createHeading(type, storedFields[ENABLED_KEY] !== false, true);
    return [heading, ...rows, ...unknownFields.map((name) => createRetainedRow(name, findDiagnostic(name)))];
  });
}

function isShownAsStored(field: Field, variant: unknown, variants: Variants, emptyPath: unknown): boolean {
  if (field.kind === "entity") return variant instanceof (emptyPath as object).constructor;
  if (field.kind === "resource") return variants.engine.findResourcePath(variant) !== undefined;
  return field.element !== undefined && Array.isArray(variant);
}

// The terms of the debugger's entity search. Each is evaluated per archetype if possible, and otherwise on a lane.
import { EcsError, formatSuggestion, formatAlternatives, formatValue } from "../../core/errors.ts";
import type { ComponentType } from "../../core/schema/component-type.ts";
import { Name } from "../../core/schema/core-components.ts";
import { parseFieldPath } from "../../core/schema/field-path.ts";
import { registry } from "../../core/schema/registry.ts";
import { type Lane, getValueAtPath } from "../../core/schema/shape.ts";
import type { Archetype } from "../../core/storage/archetype.ts";
import type { Store } from "../../core/storage/store.ts";
import { toSnakeCase } from "../../interop/names.ts";
import { getTitle } from "../inspector/catalog.ts";

export interface LaneTest {
  readonly type: ComponentType;
  readonly lane: Lane;
  passes(raw: number): boolean;
}

/** Returns true if all rows of `archetype` match, false if none does, or else a per-row test. */
export type Term = (archetype: Archetype) => boolean | LaneTest;

type Comparable = number | string;

/** Treats NaN as equal to itself, so that it can be searched for. */
const isEqual = (a: Comparable, b: Comparable): boolean => a === b || Object.is(a, b);

const COMPARISONS: Record<string, (operand: Comparable) => (value: Comparable) => boolean> = {
  "<=": (operand) => (value) => value <= operand,
  ">=": (operand) => (value) => value >= operand,
  "!=": (operand) => (value) => !isEqual(value, operand),
  "==": (operand) => (value) => isEqual(value, operand),
  "=": (operand) => (value) => isEqual(value, operand),
  "<": (operand) => (value) => value < operand,
  ">": (operand) => (value) => value > operand,
};

const removeQuotes = (word: string): string => word.replaceAll('"', "");
const hasComponent = (archetype: Archetype, type: ComponentType): boolean =>
  archetype.layout.findColumn(type) !== undefined;

export function splitWords(search: string): string[] {
  return search.replace(/\s*([<>!=]=|[<>=])\s*/g, "$1").match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
}

export function parseTerm(store: Store, word: string): Term {
  if (word.startsWith("-")) return word === "-" ? () => true : negateTerm(parseTerm(store, word.slice(1)));
  const id = /^archetype:(\d+)$/.exec(word)?.[1];
  if (id) return (archetype) => archetype.id === Number(id);
  const [, field, operator, value] = /^([^"]+?)([<>!=]=|[<>=])(.*)$/.exec(word) ?? [];
  return field ? createComparisonTerm(store, field, operator, removeQuotes(value)) : createTextTerm(store, word);
}

function negateTerm(term: Term): Term {
  return (archetype) => {
    const result = term(archetype);
    return typeof result === "boolean" ? !result : { ...result, passes: (raw) => !result.passes(raw) };
  };
}

function getAttachableTypes(): ComponentType[] {
  return registry.all().flatMap(({ type }) => (type.attachable ? [type] : []));
}

function findTypesByName(name: string): ComponentType[] {
  const lowerCaseName = name.toLowerCase();
  return getAttachableTypes().filter((type) =>
    [type.name, getTitle(type.name)].some((candidate) => candidate.toLowerCase() === lowerCaseName),
  );
}

/**
 * Matches an exact component name, or else a substring of a component name or of the entity's `Name`. A quoted `word`
 * matches only `Name`.
 */
function createTextTerm(store: Store, word: string): Term {
  const exactMatches = findTypesByName(word);
  if (exactMatches.length > 0) return (archetype) => exactMatches.some((type) => hasComponent(archetype, type));
  const partialMatches = getAttachableTypes().filter(({ name }) =>
    getTitle(name).toLowerCase().includes(word.toLowerCase()),
  );
  const pattern = new RegExp(removeQuotes(word).replace(/[^\w\s]/g, "\\$&"), "i");
  const nameTest = createDecodedTest(store, Name.type, Name.type.lanes[0], (name) => pattern.test(name as string));
  return (archetype) =>
    partialMatches.some((type) => hasComponent(archetype, type)) || (hasComponent(archetype, Name.type) && nameTest);
}

/** Parses a comparison such as `Health.value<50`, `Engine.mode=idle` or `LocalTransform.pos.y>0`. */
function createComparisonTerm(store: Store, field: string, operator: string, operandText: string): Term {
  const { type, lane } = getLaneByPath(field);
  const isNumber = typeof lane.leaf.default === "number";
  const compare = COMPARISONS[operator](isNumber ? parseNumber(lane, field, operandText) : operandText.toLowerCase());
  const accepts = isNumber
    ? (compare as (value: unknown) => boolean)
    : (value: unknown) => compare(String(value).toLowerCase());
  if (type.kind === "shared") {
    return (archetype) =>
      hasComponent(archetype, type) && accepts(getValueAtPath(archetype.findSharedValue(type)!.values, lane.path));
  }
  const test = isNumber ? { type, lane, passes: accepts } : createDecodedTest(store, type, lane, accepts);
  return (archetype) => hasComponent(archetype, type) && test;
}

function parseNumber(lane: Lane, field: string, operandText: string): number {
  const number = operandText === "" ? NaN : Number(operandText);
  if (Number.isNaN(number) && operandText.toLowerCase() !== "nan") {
    throw new EcsError("E510", `${field} must be compared with a number, received ${formatValue(operandText)}.`);
  }
  return lane.scalar === "f32" ? Math.fround(number) : number;
}

function getLaneByPath(field: string): { type: ComponentType; lane: Lane } {
  const { componentName, fieldPath } = parseFieldPath(field, (name) => findTypesByName(name).length > 0);
  const [type] = findTypesByName(componentName);
  if (!type) {
    const titles = getAttachableTypes().map(({ name }) => getTitle(name));
    const hint = formatSuggestion(componentName, titles);
    throw new EcsError("E510", `Unknown component ${formatValue(componentName)}.${hint}`);
  }
  const paths = type.lanes.map((lane) => toSnakeCase(lane.path.join(".")));
  const path = toSnakeCase(fieldPath.join(".")) || "value";
  if (paths.includes(path)) return { type, lane: type.lanes[paths.indexOf(path)] };
  throw new EcsError("E510", `${type.name} has no field ${formatValue(path)}.${formatAlternatives(path, paths)}`);
}

/** For a lane of small ids, such as interned strings: `accepts` is called once per distinct value. */
function createDecodedTest(
  store: Store,
  type: ComponentType,
  lane: Lane,
  accepts: (value: unknown) => boolean,
): LaneTest {
  const [UNKNOWN, MATCH, MISMATCH] = [0, 1, 2];
  const results = new Uint8Array(Math.max(256, store.refs.values.length));
  const passes = (raw: number): boolean => {
    if (results[raw] === UNKNOWN)
      results[raw] = accepts(lane.rules.decode(raw, lane.leaf, store.refs)) ? MATCH : MISMATCH;
    return results[raw] === MATCH;
  };
  return { type, lane, passes };
}

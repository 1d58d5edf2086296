// Vector3, Color, Transform3D and the like: plain JavaScript objects that are passed as their bytes.
import { evaluateCode } from "../core/schema/generate.ts";
import { runOperation } from "./operations.ts";
import { builtinApi } from "./native.ts";
import { floats, TYPE, words, type Codec } from "./wire/buffer.ts";
import * as Operation from "./wire/operation.ts";

export type Constructor = new (...args: unknown[]) => object;

/** A field is a number at a word's offset, or another value type whose numbers are at these offsets. */
type Field = [name: string, type: "float" | "int" | (string & {}), offsets: number[]];

const createRange = (start: number, count: number): number[] =>
  Array.from({ length: count }, (_, index) => start + index);
const createFields = (names: string, type: string, width = 1): Field[] =>
  names.split(" ").map((name, index) => [name, type, createRange(index * width, width)]);

// Each after the types that it is made of.
const LAYOUTS: Record<string, Field[]> = {
  Vector2: createFields("x y", "float"),
  Vector2i: createFields("x y", "int"),
  Vector3: createFields("x y z", "float"),
  Vector3i: createFields("x y z", "int"),
  Vector4: createFields("x y z w", "float"),
  Vector4i: createFields("x y z w", "int"),
  Quaternion: createFields("x y z w", "float"),
  Color: createFields("r g b a", "float"),
  RID: createFields("_low _high", "int"),
  Rect2: createFields("position size", "Vector2", 2),
  Rect2i: createFields("position size", "Vector2i", 2),
  AABB: createFields("position size", "Vector3", 3),
  Transform2D: createFields("x y origin", "Vector2", 2),
  Projection: createFields("x y z w", "Vector4", 4),
  Plane: [
    ["normal", "Vector3", createRange(0, 3)],
    ["d", "float", [3]],
  ],
  // The engine stores rows; x, y and z are the columns.
  Basis: ["x", "y", "z"].map((name, column) => [name, "Vector3", [column, column + 3, column + 6]]),
  Transform3D: [
    ["basis", "Basis", createRange(0, 9)],
    ["origin", "Vector3", createRange(9, 3)],
  ],
};

const isNumber = (type: string): boolean => type === "float" || type === "int";
const printLane = (type: string, offset: number): string =>
  `${type === "int" ? "words" : "floats"}[offset + ${offset}]`;
const getFields = (type: string, offsets: number[]): Field[] =>
  LAYOUTS[type].map(([name, part, inner]) => [name, part, inner.map((index) => offsets[index])]);

function printRead(type: string, offsets: number[]): string {
  if (isNumber(type)) return printLane(type, offsets[0]);
  return `new Unchecked${type}(${getFields(type, offsets).map(([, part, inner]) => printRead(part, inner))})`;
}

function printWrite(path: string, type: string, offsets: number[]): string {
  if (isNumber(type)) return `${printLane(type, offsets[0])} = ${path};`;
  return getFields(type, offsets)
    .map(([name, part, inner]) => printWrite(`${path}.${name}`, part, inner))
    .join("");
}

function printCopy(path: string, type: string): string {
  if (isNumber(type)) return type === "int" ? `${path} | 0` : `Math.fround(${path})`;
  return `new Unchecked${type}(${LAYOUTS[type].map(([name, part]) => printCopy(`${path}.${name}`, part))})`;
}

/** `new Transform3D(x_axis, y_axis, z_axis, origin)`, which saves its caller a `Basis` that would only be copied. */
function printAxesOverload(): string {
  const vectors = createRange(0, 4).map((index) => `arguments[${index}]`);
  const [x, y, z, origin] = vectors.map((vector) => printCopy(vector, "Vector3"));
  return `if (arguments.length === 4 && ${vectors.map((vector) => `${vector} instanceof Vector3`).join(" && ")}) {
    return new UncheckedTransform3D(new UncheckedBasis(${x}, ${y}, ${z}), ${origin});
  }`;
}

/**
 * A class whose constructor takes its fields at once, and leaves every other form to the engine. Every instance is
 * created by a second constructor that neither validates nor copies, so all instances have one shape.
 */
function printClass(type: string, id: number): string {
  const layout = LAYOUTS[type];
  const names = layout.map(([name]) => name);
  const typeChecks = layout.map(([name, part]) =>
    isNumber(part) ? `typeof ${name} === "number"` : `${name} instanceof ${part}`,
  );
  return `class ${type} {
    constructor(${names}) {
      if (arguments.length !== ${names.length} || !(${typeChecks.join(" && ")})) {
        ${type === "Transform3D" ? printAxesOverload() : ""}
        ({ ${names} } = constructValue(${id}, Array.from(arguments)));
      }
      return new Unchecked${type}(${layout.map(([name, part]) => printCopy(name, part))});
    }
  }
  function Unchecked${type}(${names}) { ${names.map((name) => `this.${name} = ${name};`).join("")} }
  Unchecked${type}.prototype = ${type}.prototype;`;
}

function printCodec(type: string, id: number): string {
  const size = LAYOUTS[type].flatMap(([, , offsets]) => offsets).length;
  return `codecs.set(${id}, {
    size: ${(size + 1) & ~1},
    read: (offset) => ${printRead(type, createRange(0, size))},
    write(value, offset) { ${printWrite("value", type, createRange(0, size))} },
  });`;
}

export function constructValue(type: number, args: unknown[]): object {
  return runOperation(Operation.Construct, 0, type, args, `new ${builtinApi.types[type].name}()`) as object;
}

/**
 * The classes by Variant type, with their fields and no other member. Adds their codecs to `codecs`.
 * They are generated so that each has code of its own, which V8 keeps specialised to its one shape.
 */
export function createValueClasses(codecs: Map<number, Codec>): Map<number, Constructor> {
  const types = Object.keys(LAYOUTS).map((name) => {
    return { name, id: builtinApi.types.findIndex((type) => type.name === name) };
  });
  const source = types.map(({ name, id }) => printClass(name, id) + printCodec(name, id)).join("\n");
  const scope = { words, floats, codecs, constructValue };
  const classes = evaluateCode<Constructor[]>(`${source} return [${Object.keys(LAYOUTS)}];`, scope);
  types.forEach(({ id }, index) => Object.defineProperty(classes[index].prototype, TYPE, { value: id }));
  return new Map(types.map(({ id }, index) => [id, classes[index]]));
}

export function isStoredField(type: string, member: string): boolean {
  return LAYOUTS[type]?.some(([name]) => name === member) ?? false;
}

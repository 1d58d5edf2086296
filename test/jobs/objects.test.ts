import { Random, World, component, field, write } from "godotecs";
import { expect, test } from "vitest";
import { compileJobSource } from "../../src/jobs/source.ts";
import { BACKENDS } from "./support.ts";

const Pair = component("objects.Pair", { v: field.vec2(), w: field.vec2(), n: field.u8(), sum: field.f32() });
const PROGRAM_COUNT = Number(process.env.GODOTECS_PROGRAMS ?? 300);

/** Generates a job that aliases and mutates small objects. The numbers stay exact at any float width. */
function generateProgram(seed) {
  const rng = new Random(seed);
  const pick = (items) => items[rng.nextUint() % items.length];
  const generateOneOf = (...generators) => pick(generators)();
  let names = [];
  let variableCount = 0;
  const generateCondition = () => `t.n & ${pick([1, 2, 4])}`;
  const generateReference = () => pick(["t.v", "t.w", ...names, ...names]);
  const generateNumber = () =>
    generateOneOf(
      () => `${generateReference()}.${pick("xy")}`,
      () => pick(["1", "2.5", "t.n"]),
    );
  const generateObject = () =>
    generateOneOf(
      generateReference,
      generateReference,
      () => `{ x: ${generateNumber()}, y: ${generateNumber()} + 1 }`,
      () => `{ ...${generateReference()} }`,
      () => `(${generateCondition()} ? ${generateReference()} : ${generateObject()})`,
      () => `either(${generateCondition()}, ${generateReference()}, ${generateReference()})`,
      () => `[${generateReference()}, ${generateReference()}][t.n & 1]`,
    );
  const generateDeclaration = (kind, value, name = `${kind}${variableCount++}`) => (
    names.push(name),
    `${kind} ${name} = ${value};`
  );
  const generateBlock = (depth, length = pick([1, 2, 3])) => {
    const outerNames = [...names];
    const text = Array.from({ length }, () => generateStatement(depth)).join(" ");
    names = outerNames;
    return `{ ${text} }`;
  };
  const generateStatement = (depth) =>
    generateOneOf(
      () => generateDeclaration(pick(["const", "let", "let"]), generateObject()),
      () => generateDeclaration("let", generateObject()),
      () =>
        `${pick(["t.v", ...names.filter((variable) => variable.startsWith("let")).flatMap((variable) => [variable, variable])])} = ${generateObject()};`,
      () =>
        generateOneOf(
          () => `${generateReference()}.${pick("xy")} += ${generateNumber()};`,
          () => `incrementX(${generateReference()});`,
        ),
      () => `t.sum += ${generateNumber()};`,
      () => `t.sum += ${generateNumber()};`,
      () =>
        depth > 0
          ? `${pick([`if (${generateCondition()})`, "for (let i = 0; i < 2; i++)"])} ${generateBlock(depth - 1)}`
          : "",
    );
  return `(t) => { const either = (c, a, b) => { if (c) return a; return b; }, incrementX = (v) => { v.x++; }; ${generateBlock(2, 9)} }`;
}

function collectResults(iterate) {
  const world = new World();
  for (let n = 0; n < 8; n++) world.create(Pair({ n, v: { x: 16, y: 32 }, w: { x: 256, y: 1024 } }));
  try {
    iterate(world.query(write(Pair)));
    return world.entities().map((entity) => world.get(entity, Pair));
  } finally {
    world.dispose();
  }
}

test("a job that aliases and mutates objects has the same result as forEach, or fails to compile", () => {
  let compiledCount = 0;
  for (let seed = 1; seed <= PROGRAM_COUNT; seed++) {
    const text = generateProgram(seed);
    let actual;
    try {
      actual = collectResults((query) => query.run(compileJobSource(text).on(BACKENDS[seed % 2])));
    } catch (error) {
      expect(error.message, text).toMatch(/may be aliased/);
      continue;
    }
    compiledCount++;
    expect(actual, text).toEqual(collectResults((query) => query.forEach(new Function(`return ${text}`)())));
  }
  expect(compiledCount).toBeGreaterThan(PROGRAM_COUNT / 2);
});

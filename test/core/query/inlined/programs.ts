import { transformSync } from "esbuild";
import * as ecs from "godotecs";
import { transformModule } from "../../../../src/tooling/transform.ts";

const { World, component, field, objectComponent, sharedComponent } = ecs;

export const Body = component("loops.Body", {
  pos: field.vec3(),
  mass: field.f64(),
  hits: field.i32(),
  seed: field.u32(),
  level: field.u8(),
  tilt: field.i16(),
  alive: field.bool(),
  mode: field.enum(["idle", "run", "fly"]),
  slots: field.array(field.f32(), 2),
  target: field.entity(),
  label: field.string(),
});
export const Push = component(
  "loops.Push",
  { value: field.vec3(), gain: field.f32(), steps: field.i8() },
  { enableable: true },
);
export const Extra = component("loops.Extra", { bonus: field.f32() });
export const Team = sharedComponent("loops.Team", { id: field.i32() });
export const Bag = objectComponent("loops.Bag", () => ({ items: { count: 0 } }));

const FLOATS = [0, -0, 1, -1, 0.5, -2.5, 0.1, 3, 7.25, 1e-40, 1e30, -1e10, 2 ** 31, 255.5, NaN, Infinity, -Infinity];
const INTEGERS = [0, 1, -1, 2, 5, 31, 32, 100, -128, 65536, 2 ** 31 - 1, -(2 ** 31)];

/** Creates three archetypes, with some rows disabled. The result depends only on the arguments. */
export function createPopulatedWorld(count: number, seed = 1, usesEdgeCases = false) {
  const world = new World({ seed });
  const pick = <T>(list: readonly T[]) => list[world.rng.nextUint() % list.length];
  const nextFloat = () => (usesEdgeCases && pick([true, false]) ? pick(FLOATS) : world.rng.nextRange(-9, 9));
  const nextVector = () => ({ x: nextFloat(), y: nextFloat(), z: nextFloat() });
  for (let index = 0; index < count; index++) {
    const nextInteger = () => (usesEdgeCases ? pick(INTEGERS) : index);
    const body = Body({
      pos: nextVector(),
      mass: nextFloat(),
      hits: nextInteger(),
      seed: nextInteger() >>> 0,
      level: nextInteger() & 255,
      tilt: (nextInteger() << 16) >> 16,
      alive: pick([true, false]),
      mode: pick(["idle", "run", "fly"] as const),
      slots: [nextFloat(), nextFloat()],
      label: `n${index}`,
    });
    const others = [[], [Extra({ bonus: nextFloat() })], [Team({ id: 4 })]][index % 3];
    const entity = world.create(
      body,
      Push({ value: nextVector(), gain: nextFloat(), steps: (nextInteger() << 24) >> 24 }),
      Bag,
      ...others,
    );
    if (index % 3 === 1 && pick([true, false])) world.setEnabled(entity, Push, false);
  }
  return world;
}

const SCOPE = { ...ecs, Body, Push, Extra, Team, Bag };
let programCount = 0;

/** Loads `body` as the body of `async function (world, q, log)`, where `q` writes Body and reads Push. */
export function loadProgram(body: string, inlined: boolean) {
  const file = `/game/program${programCount++}.ts`;
  const source = `const { ${Object.keys(SCOPE)} } = scope;\nexport async function main(world, q, log) {\n${body}\n}`;
  const code = (inlined && transformModule(source, file)?.code) || source;
  const module = { exports: {} as { main: Function } };
  new Function("module", "scope", `"use strict";${transformSync(code, { loader: "ts", format: "cjs" }).code}`)(
    module,
    SCOPE,
  );
  const outcomes = () => ecs.explainLoops().filter((loop) => loop.file.endsWith(file));
  return { main: module.exports.main, changed: code !== source, outcomes };
}

/** Runs `main`, and returns all of its observable effects. */
export async function runAndObserve(main: Function, world: ecs.World) {
  const log: unknown[] = [];
  let result: unknown;
  try {
    result = await main(world, world.query(ecs.write(Body), Push), (...values: unknown[]) => void log.push(values));
  } catch (error) {
    result = `threw ${error instanceof Error ? `${error.name}: ${error.message}` : error}`;
  }
  const data = world
    .entities()
    .map((entity) => [Body, Push, Extra, Bag].map((type) => world.tryGet(entity, type as never)));
  const changeVersions = [...world.query(Body, ecs.ignoreEnabled(Push)).chunks()].map((chunk) =>
    [Body, Push].map((type) => chunk.changeVersion(type)),
  );
  const observation = { result, log, data, changeVersions, version: world.version, isIterating: world.isIterating };
  world.dispose();
  return observation;
}

/** Serializes `value`, distinguishing -0 from 0. Comparing strings is much faster than a deep comparison. */
export function serialize(value: unknown): string {
  return JSON.stringify(
    value,
    (_, item) => (typeof item === "number" ? (Object.is(item, -0) ? "-0" : `#${item}`) : item),
    1,
  );
}

import {
  Health,
  LocalTransform,
  NULL_ENTITY,
  SpatialIndex,
  World,
  component,
  entityIndex,
  entityVersion,
  field,
  forEachNear,
  has,
  job,
  lookup,
  sharedArray,
  thisEntity,
  write,
  writeRow,
} from "godotecs";
import { expect, test } from "vitest";
import { EntityInput } from "../../src/compiler/entity-input.ts";
import { compileJobSource } from "../../src/jobs/source.ts";
import { describeEachBackend } from "./support.ts";

const Aim = component("entities.Aim", { target: field.entity(), x: field.f32(), n: field.i32(), found: field.bool() });

/** The world's handles exceed 32 bits, so that any narrowing conversion changes them. */
function createWorld() {
  const world = new World();
  for (let i = 0; i < 300; i++) for (const entity of world.createMany(4)) world.destroy(entity);
  const self = world.create(LocalTransform, Aim);
  const [far, near] = [3, 1].map((x) => world.create(LocalTransform({ pos: { x } }), Health({ value: x })));
  return { world, self, far, near };
}

describeEachBackend((run) => {
  test("a neighbour's entity can be assigned to a variable, stored and looked up", () => {
    const { world, self, near } = createWorld();
    const index = new SpatialIndex(world.query(LocalTransform));
    const findNearest = job((t, aim, neighbours) => {
      let best = { entity: NULL_ENTITY, distance: Infinity };
      forEachNear(neighbours, t.pos, ({ entity, distanceSquared }) => {
        if (entity !== thisEntity() && distanceSquared < best.distance) best = { entity, distance: distanceSquared };
      });
      aim.target = best.entity;
      aim.x = lookup(best.entity, Health)?.value ?? -1;
      aim.found = has(best.entity, Health);
      aim.n = entityVersion(best.entity) * 10 + entityIndex(best.entity);
    });
    run(world.query(LocalTransform, write(Aim)), findNearest, index.neighbours(5));
    expect(world.get(self, Aim)).toEqual({ target: near, x: 1, found: true, n: 3010 + entityIndex(near) });
  });

  test("a handle round-trips through an f64 shared array, and a sentinel is stored as the null entity", () => {
    const { world, self, far } = createWorld();
    const handles = sharedArray("f64", 2);
    run(
      world.query(Health),
      job(() => writeRow(handles, thisEntity())),
    );
    const choose = job((aim, index) => void (aim.target = index >= 0 ? handles.get(index) : -1));
    run(world.query(write(Aim)), choose, 0);
    expect(world.get(self, Aim).target).toBe(far);
    run(world.query(write(Aim)), choose, -1);
    expect(world.get(self, Aim).target).toBe(NULL_ENTITY);
  });
});

test.each([
  "a.target = a.target | 0",
  "a.target += 1",
  "a.n = thisEntity()",
  "a.x = a.target",
  "a.target = Math.max(a.target, thisEntity())",
  "a.target = a.found ? a.target : a.x",
  "a.target = a.found ? a.target : a.n",
  "a.target = number | 0",
  "a.n = entity | 0",
  "a.found = isAlive(a.n)",
])("%s is an error", (statement) => {
  const { world, far } = createWorld();
  const invalidJob = compileJobSource(`(a, number, entity) => { ${statement}; }`);
  expect(() => world.query(write(Aim)).run(invalidJob, far, new EntityInput(far))).toThrow(/E102.*entity/);
});

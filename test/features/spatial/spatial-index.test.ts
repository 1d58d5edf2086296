import {
  LocalTransform,
  Random,
  SpatialIndex,
  Velocity,
  World,
  WorldTransform,
  arenaUsage,
  component,
  configureThreads,
  entityIndex,
  field,
  forEachNear,
  job,
  write,
} from "godotecs";
import { afterAll, expect, test } from "vitest";
import { createTestWorld } from "../../support/world.ts";

const Tally = component("spatial.Tally", { count: field.i32(), ids: field.i32(), speed: field.f32() });
const Awake = component("spatial.Awake", {}, { enableable: true });
const Spot = component("spatial.Spot", { at: field.vec2(), id: field.f32() });
const ORIGIN = { x: 0, y: 0, z: 0 };

const countNeighbours = job((t, out, near) => {
  out.count = out.ids = out.speed = 0;
  forEachNear(near, t.pos, (other) => {
    out.count++;
    out.ids += entityIndex(other.entity);
    out.speed += other.carried.y;
  });
});

afterAll(() => configureThreads({ count: 1 }));

/** Mixes uniform points, clusters, integers (for ties and exact boundaries), planes, outliers and non-finite values. */
function createScene(seed: number) {
  const rng = new Random(seed);
  const pick = (items) => items[rng.nextUint() % items.length];
  const createVector = (createCoordinate) => ({ x: createCoordinate(), y: createCoordinate(), z: createCoordinate() });
  const clusters = Array.from({ length: 4 }, () => createVector(() => rng.nextRange(-1, 1) * pick([5, 1e3, 1e6])));
  const generators = [
    () => createVector(() => rng.nextRange(-9, 9)),
    () => createVector(() => (rng.nextUint() % 7) - 3),
    ({ x, y, z } = pick(clusters), size = pick([0, 1e-3, 2])) => ({
      x: x + rng.nextFloat() * size,
      y: y + rng.nextFloat() * size,
      z: z + rng.nextFloat() * size,
    }),
    () => ({
      ...createVector(() => rng.nextRange(-9, 9)),
      [pick(["x", "y", "z"])]: pick([NaN, Infinity, -Infinity, 3e38, -1e12]),
    }),
  ].filter((_, kind) => kind === seed % 4 || rng.nextFloat() < 0.4);
  const constantAxis = pick(["", "", "x", "y", "z"]);
  const is2D = seed % 5 === 0;
  const createPosition = () => {
    const { x, y, z } = { ...pick(generators)(), [constantAxis]: 1 };
    return { x: Math.fround(x), y: Math.fround(y), z: Math.fround(z) };
  };
  const world = new World();
  const query = world.query(LocalTransform, write(Tally), Awake);
  const index = new SpatialIndex(world.query(LocalTransform, Velocity, Awake), {
    dimensions: is2D ? 2 : 3,
    carry: [Velocity, "value"],
  });
  for (let i = 0, count = pick([0, 1, 20, 300, 500]); i < count; i++) {
    const entity = world.create(LocalTransform({ pos: createPosition() }), Velocity({ value: { y: i } }), Tally, Awake);
    if (i % 11 === 3) world.setEnabled(entity, Awake, false);
  }
  index.update();
  const project = (p) => [p.x, p.y, is2D ? 0 : p.z];
  const points = query
    .entities()
    .map((entity) => ({ entity, at: project(world.get(entity, LocalTransform).pos) }))
    .filter(({ at }) => at.every(Number.isFinite));
  return { world, query, index, points, createPosition, project, pick };
}

const getDistanceSquared = (a, b) => (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2;
const sortNumbers = (list) => list.toSorted((a, b) => a - b);
const getSortedEntities = (points) => sortNumbers(points.map(({ entity }) => entity));

test("every search agrees with brute force", () => {
  let matchCount = 0;
  for (let seed = 1; seed <= 120; seed++) {
    const { world, index, points, createPosition, project, pick } = createScene(seed);
    const positionByEntity = new Map(points.map(({ entity, at }) => [entity, at]));
    for (let i = 0; i < 8; i++) {
      const [center, other] = [createPosition(), createPosition()];
      const [c, o] = [project(center), project(other)];
      const radius = pick([0, 1e-3, 1, 2, 5, 1e7, Infinity]);
      const inside = c.every(Number.isFinite)
        ? points.filter(({ at }) => getDistanceSquared(at, c) <= radius ** 2)
        : [];
      expect(sortNumbers(index.withinRadius(center, radius)), `seed ${seed}`).toEqual(getSortedEntities(inside));
      matchCount += inside.length;

      const count = pick([0, 1, 5, 1000]);
      const nearest = index.nearest(center, count, radius);
      const distances = sortNumbers(inside.map(({ at }) => getDistanceSquared(at, c))).slice(0, count);
      expect([...new Set(nearest)].map((entity) => getDistanceSquared(positionByEntity.get(entity), c))).toEqual(
        distances,
      );

      const getCorner = (select) => ({
        x: select(center.x, other.x),
        y: select(center.y, other.y),
        z: select(center.z, other.z),
      });
      const inBox = points.filter(({ at }) =>
        at.every((v, a) => v >= Math.min(c[a], o[a]) && v <= Math.max(c[a], o[a])),
      );
      expect(sortNumbers(index.withinBox(getCorner(Math.min), getCorner(Math.max)))).toEqual(getSortedEntities(inBox));

      const direction = pick([[1, 0, 0], [0, -2, 0], o.map((v, a) => v - c[a])]);
      const length = Math.hypot(...direction);
      if (!(length > 0 && length < 1e8 && Math.hypot(...c) < 1e8)) continue;
      const [size, maxDistance] = [pick([0.3, 1.7]), pick([4.1, 1e9])];
      const hits = points.map(({ at }) => {
        const projection = at.reduce((sum, v, a) => sum + ((v - c[a]) * direction[a]) / length, 0);
        const halfChord = Math.sqrt(
          size ** 2 -
            getDistanceSquared(
              at,
              c.map((v, a) => v + (direction[a] / length) * projection),
            ),
        );
        return projection + halfChord >= 0 && projection - halfChord <= maxDistance
          ? Math.max(0, projection - halfChord)
          : Infinity;
      });
      const hit = index.ray(center, { x: direction[0], y: direction[1], z: direction[2] }, size, maxDistance);
      expect(hit?.distance ?? Infinity, `seed ${seed}`).toBeCloseTo(Math.min(...hits), 5);
      if (hit) expect(hits[points.findIndex(({ entity }) => entity === hit.entity)]).toBeCloseTo(hit.distance, 5);
    }
    const radius = pick([0, 1, 2]);
    const expectedPairs = points.flatMap((a, i) =>
      points
        .filter((b, j) => j > i && getDistanceSquared(a.at, b.at) <= radius ** 2)
        .map((b) => `${a.entity},${b.entity}`),
    );
    expect(index.pairs(radius).map(String).sort().join() === expectedPairs.sort().join(), `seed ${seed}`).toBe(true);
    world.dispose();
  }
  expect(matchCount).toBeGreaterThan(10_000);
});

test("a job's neighbours agree with brute force, on both back ends and on threads", () => {
  configureThreads({ count: 2 });
  const f = Math.fround;
  const getDistanceSquared32 = (a, b, [x, y, z] = a.map((v, axis) => f(f(v - b[axis]) ** 2))) => f(f(x + y) + z);
  for (let seed = 1; seed <= 120; seed++) {
    const { world, query, index, points, pick } = createScene(seed);
    const radius = pick([0, 1e-3, 0.7, 1, 2, 30, 1e7]);
    query.schedule({ batchSize: 1 }, seed % 3 ? countNeighbours : countNeighboursInJs, index.neighbours(radius));
    const expected = new Map(query.entities().map((entity) => [entity, { count: 0, ids: 0, speed: 0 }]));
    for (const { entity, at } of points) {
      const near = points.filter((other) => getDistanceSquared32(other.at, at) <= f(radius * radius));
      const ids = near.reduce((sum, other) => sum + entityIndex(other.entity), 0);
      expected.set(entity, { count: near.length, ids, speed: ids });
    }
    expect(
      query.entities().map((entity) => world.get(entity, Tally)),
      `seed ${seed}`,
    ).toEqual([...expected.values()]);
    world.dispose();
  }
});
const countNeighboursInJs = countNeighbours.on("js");

test("a job finds neighbours at the boundary of the radius, in any direction and for any center", () => {
  const rng = new Random(5);
  for (const originOffset of [0, 100, -1024, 2048]) {
    const world = new World();
    const index = new SpatialIndex(world.query(LocalTransform, Velocity));
    const centers = Array.from({ length: 40 }, (_, i) => {
      const [x, y, z] = [i % 4, (i >> 2) % 4, i >> 4].map((cell) => originOffset + cell * 7 + rng.nextRange(-0.5, 0.5));
      for (let n = 0; n < 100; n++) {
        const direction = [0, 1, 2].map(() => rng.nextRange(-1, 1));
        const [dx, dy, dz] = direction.map((v) => (v / Math.hypot(...direction)) * (n % 2 ? 1.999 : 2.001));
        world.create(LocalTransform({ pos: { x: x + dx, y: y + dy, z: z + dz } }), Velocity);
      }
      return world.create(LocalTransform({ pos: { x, y, z } }), Tally);
    });
    index.update();
    for (const counter of [countNeighbours, countNeighboursInJs]) {
      world.query(LocalTransform, write(Tally)).run(counter, index.neighbours(2));
      expect(new Set(centers.map((center) => world.get(center, Tally).count))).toEqual(new Set([50]));
    }
    world.dispose();
  }
});

test("searches use the last update, as does a retained Neighbours object", () => {
  const world = new World();
  const first = world.create(LocalTransform, Tally);
  const index = new SpatialIndex(world.query(LocalTransform));
  const near = index.neighbours(1);
  const getNeighbourCount = () => (
    world.query(LocalTransform, write(Tally)).run(countNeighbours, near),
    world.get(first, Tally).count
  );
  const second = world.create(LocalTransform({ pos: { x: 1 } }));
  expect([index.withinRadius(ORIGIN, 1), getNeighbourCount()]).toEqual([[first], 1]);
  index.update();
  expect([index.nearest({ x: 2, y: 0 }, 5), getNeighbourCount()]).toEqual([[second, first], 2]);
  expect(() => forEachNear(near, ORIGIN, () => {})).toThrow(/E108: forEachNear/);
});

test("the position is the world transform's where the query has one, or any vec2 or vec3 field", () => {
  const world = new World();
  const entity = world.create(
    LocalTransform,
    WorldTransform({ pos: { x: 9 } }),
    Spot({ at: { x: 0.1, y: 4 }, id: 7 }),
    Tally,
  );
  expect(new SpatialIndex(world.query(LocalTransform, WorldTransform)).withinRadius({ x: 9, y: 0 }, 0)).toEqual([
    entity,
  ]);
  const index = new SpatialIndex(world.query(Spot), { position: [Spot, "at"], carry: [Spot, "id"] });
  expect(index.withinRadius({ x: 0.1, y: 4, z: 50 }, 0)).toEqual([entity]);
  const copyId = job((spot, out, near) => forEachNear(near, spot.at, (other) => (out.speed = other.carried.x)));
  world.query(Spot, write(Tally)).run(copyId, index.neighbours(1));
  expect(world.get(entity, Tally).speed).toBe(7);
});

test("invalid arguments throw errors that name them", () => {
  const world = new World();
  const index = new SpatialIndex(world.query(LocalTransform));
  expect(() => index.withinRadius(ORIGIN, -1)).toThrow(
    /E341: Spatial search: the radius must be a non-negative number, received -1/,
  );
  expect(() => index.neighbours(NaN)).toThrow(/E341.*NaN/);
  expect(() => index.pairs(-2)).toThrow(/E341/);
  expect(() => index.nearest(ORIGIN, 1.5)).toThrow(/E341.*count/);
  expect(() => index.withinBox({ x: 1, y: 0 }, ORIGIN)).toThrow(/E341.*negative size/);
  expect(() => index.ray(ORIGIN, ORIGIN, 1)).toThrow(/E341.*direction/);
  expect(() => index.withinRadius(5 as never, 1)).toThrow(/E341.*center/);
  expect(() => new SpatialIndex(world.query(Velocity))).toThrow(/E340.*must require LocalTransform/);
  expect(() => new SpatialIndex(world.query(Spot), { position: [Spot, "att"] })).toThrow(/E340.*"at"/);
  world.createMany(5000, LocalTransform);
  index.update();
  expect(() => index.pairs(1)).toThrow(/E342/);
});

test("a changing radius uses bounded memory, which is freed with the world", () => {
  const before = arenaUsage().usedBytes;
  const world = new World();
  world.createMany(100, LocalTransform, Tally);
  const index = new SpatialIndex(world.query(LocalTransform));
  const usedBytes = Array.from({ length: 60 }, (_, i) => (void index.neighbours(i + 1).grid, arenaUsage().usedBytes));
  expect(usedBytes[59]).toBe(usedBytes[30]);
  world.dispose();
  expect(arenaUsage().usedBytes).toBe(before);
});

test("searches skip the entities destroyed since the update, even where the index is reused", () => {
  const world = createTestWorld();
  const entities = [0, 1, 2, 3].map((x) => world.create(LocalTransform({ pos: { x } })));
  const index = new SpatialIndex(world.query(LocalTransform));
  world.destroy(entities[0]);
  world.create(LocalTransform);
  const origin = { x: 0, y: 0, z: 0 };
  expect(index.withinRadius(origin, 1)).toEqual([entities[1]]);
  expect(index.withinBox(origin, { x: 1, y: 1, z: 1 })).toEqual([entities[1]]);
  expect(index.nearest(origin, 2)).toEqual([entities[1], entities[2]]);
  expect(index.ray(origin, { x: 1, y: 0, z: 0 }, 0.25)).toEqual({ entity: entities[1], distance: 0.75 });
  expect(index.pairs(1).map(String).sort()).toEqual([entities.slice(1, 3), entities.slice(2)].map(String));
});

test("an index updates itself after a restore", () => {
  const world = createTestWorld();
  const entity = world.create(LocalTransform({ pos: { x: 50 } }));
  const snapshot = world.snapshot();
  world.set(entity, LocalTransform, { pos: { x: 0 } });
  const index = new SpatialIndex(world.query(LocalTransform));
  world.restore(snapshot);
  expect([0, 50].map((x) => index.withinRadius({ x, y: 0 }, 1))).toEqual([[], [entity]]);
});

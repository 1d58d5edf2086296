import * as ecs from "godotecs";
import {
  LocalTransform,
  NULL_ENTITY,
  World,
  changed,
  component,
  field,
  inline,
  job,
  optional,
  quat,
  system,
  vec2,
  vec3,
  view,
  without,
  write,
} from "godotecs";
import { expect, test } from "vitest";
import * as helpers from "./helpers.ts";
import { GRAVITY, difficulty, fall, setDifficulty } from "./helpers.ts";
import { describeEachBackend } from "./support.ts";

const Engine = component("job.Engine", { speed: field.f32(3), fuel: field.f32(50) }, { enableable: true });
const Parked = component("job.Parked");
const Data = component("job.Data", {
  x: field.f32(),
  y: field.f32(),
  wide: field.f64(),
  byte: field.u8(),
  int: field.i32(),
  word: field.u32(),
  on: field.bool(),
  mode: field.enum(["idle", "walk", "run"]),
  friend: field.entity(),
  v: field.vec3(),
  w: field.vec3(),
  list: field.array(field.i16(), 4),
});

const drive = job((t, engine, dt) => {
  if (engine.fuel <= 0) return;
  t.pos.x += engine.speed * dt;
  engine.fuel -= dt;
});

test("a system drives the cars that have fuel and are not parked", () => {
  const world = new World();
  const onUpdate = (state) =>
    state.query(write(LocalTransform), write(Engine), without(Parked)).run(drive, state.delta);
  world.addSystem(system("job.Drive", { onUpdate }));
  const cars = [[Engine], [Engine({ fuel: 0 })], [Engine, Parked]].map((entries) =>
    world.create(LocalTransform, ...entries),
  );
  world.update(0.5);
  expect(cars.map((car) => world.get(car, LocalTransform).pos.x)).toEqual([1.5, 0, 0]);
});

test("a job reports its back end, and prints its code", () => {
  const query = new World().query(write(LocalTransform), write(Engine));
  expect([drive.backend, drive.on("js").backend]).toEqual(["wasm-simd", "js"]);
  expect(drive.print(query, 1)).toMatch(/^\(module[^]*job_Engine_fuel[^]*f32x4\.mul/);
  expect(drive.on("js").print(query, 1)).toMatch(/for \(let row = 0[^]*fround/);
  expect(() => drive.on("gpu")).toThrow(/E107.*"gpu"/);
});

describeEachBackend((run) => {
  /** Runs the job `body` once on an entity with `values`, and returns the entity's data. */
  function runOnEntity(values, body, ...args) {
    const world = new World();
    const entity = world.create(Data(values));
    run(world.query(write(Data)), body, ...args);
    return world.get(entity, Data);
  }

  test("float arithmetic is 32-bit at every step, and 64-bit if an operand is an f64 field", () => {
    const sum = job((d) => {
      d.y = d.x + 1 - d.x;
      d.wide = d.wide + d.x + 1 - d.x;
    });
    expect(runOnEntity({ x: 2 ** 24 }, sum)).toMatchObject({ y: 0, wide: 1 });
  });

  test("integers are exact, and wrap only when stored", () => {
    const count = job((d, damage) => {
      d.byte += 200;
      d.on = d.word - 10 < 0;
      d.word = Math.max(0, d.word - 10);
      d.int -= damage;
      d.wide = d.int * 4;
      d.x = d.byte / 8;
    });
    const values = { byte: 100, word: 3, int: 2 ** 30 + 3 };
    expect(runOnEntity(values, count, 2)).toMatchObject({
      byte: 44,
      on: true,
      word: 0,
      int: 2 ** 30 + 1,
      wide: 2 ** 32 + 4,
      x: 5.5,
    });
    expect(runOnEntity(values, count, 0.5).int).toBe(2 ** 30 + 2);
    const hash = job((d) => void (d.word = d.word * 2654435761 + 1));
    expect(runOnEntity({ word: 4e9 }, hash).word).toBe(Number((4_000_000_000n * 2654435761n + 1n) % 2n ** 32n));
  });

  test("a job reads and writes booleans, enums by name, entities and arrays", () => {
    const step = job((d, friend) => {
      let next = "idle";
      if (d.mode === "idle" && !d.on) next = "run";
      d.mode = next;
      d.on = d.friend === NULL_ENTITY;
      d.friend = friend;
      for (let i = d.list.length - 1; i > 0; i--) d.list[i] = d.list[i - 1];
      for (const item of d.list) d.int += item;
      d.byte = { idle: 1, walk: 2, run: 3 }[d.mode];
    });
    const friend = ecs.makeEntity(77, 2 ** 28 + 1);
    expect(runOnEntity({ list: [1, 2, 3, 4] }, step, friend)).toMatchObject({
      mode: "run",
      on: true,
      friend,
      list: [1, 1, 2, 3],
      int: 7,
      byte: 3,
    });
  });

  test("a variable takes the widest type that it ever holds", () => {
    const mix = job((d) => {
      let total = 0;
      let previousTotal;
      for (let i = 0; i < 3; i++) {
        previousTotal = total;
        total += d.x;
      }
      d.y = previousTotal;
    });
    expect(runOnEntity({ x: 0.25 }, mix).y).toBe(0.5);
  });

  test("a job can use module constants, imports and inline helpers", () => {
    const WEIGHTS = [1, 10, 100];
    enum Team {
      Red = 4,
    }
    const apply = job((d) => {
      d.x = fall(d.x) + GRAVITY + helpers.fall(1);
      d.int = WEIGHTS[d.byte] * difficulty + Team.Red;
    });
    expect(runOnEntity({ x: 2, byte: 2 }, apply)).toMatchObject({ x: 35, int: 104 });
    expect(fall(2)).toBe(20);
    setDifficulty(1.5);
    WEIGHTS[2] = 200;
    expect(runOnEntity({ byte: 2 }, apply).int).toBe(304);
    setDifficulty(1);
  });

  test("one job accepts new argument values and types, and runs in several worlds", () => {
    const setVector = job((d, vector, on = true) => void (d.v = on ? vector : vec3.of(-1)));
    const setVectorInJs = setVector.on("js");
    for (const variant of [setVector, setVectorInJs]) {
      const world = new World();
      const entity = world.create(Data);
      const runAndRead = (...args) => (world.query(write(Data)).run(variant, ...args), world.get(entity, Data).v);
      expect(runAndRead({ x: 1, y: 2, z: 3 })).toEqual({ x: 1, y: 2, z: 3 });
      expect(runAndRead({ x: 4, y: 5, z: 6 }, false)).toEqual({ x: -1, y: -1, z: -1 });
      expect(runAndRead({ x: 4, y: 5, z: 6 }, true)).toEqual({ x: 4, y: 5, z: 6 });
      expect(() => runAndRead({ x: 4, y: "5", z: 6 })).toThrow(/E102/);
    }
  });

  test("helpers take callbacks, which may change the caller's locals and return early", () => {
    const times = inline((count, visit) => {
      for (let i = 0; i < count; i++) if (visit(i) === false) return i;
      return -1;
    });
    const sum = job((d) => {
      let total = 0;
      d.int = times(d.byte, (i) => {
        if (i === 1) return;
        if (total > 5) return false;
        total += i;
      });
      d.word = total;
    });
    expect(runOnEntity({ byte: 9 }, sum)).toMatchObject({ int: 5, word: 9 });
    expect(runOnEntity({ byte: 3 }, sum)).toMatchObject({ int: -1, word: 2 });
  });

  test("a vector alias writes through, and a vector assignment reads all members before it writes", () => {
    const incrementY = inline((v) => void (v.y += 1));
    const swap = job((d) => {
      const { v } = d;
      incrementY(v);
      d.v = { x: v.z, y: v.y, z: v.x };
      [d.x, d.y] = [d.y, d.x];
      let w = vec3.of(1, 2, 3);
      for (let i = 0; i < 2; i++) {
        w.x += 0.5;
        w = vec3.scale(w, 2);
      }
      d.w = w;
    });
    expect(runOnEntity({ v: { x: 1, y: 2, z: 3 }, x: 7 }, swap)).toMatchObject({
      v: { x: 3, y: 3, z: 1 },
      x: 0,
      y: 7,
      w: { x: 7, y: 8, z: 12 },
    });
  });

  test("a vector variable can be initialized from a field and assigned back to it", () => {
    const steer = job((d) => {
      const longer = d.x > 0 ? d.v : d.w;
      d.y = longer.x;
      let v = d.v;
      if (v.x > 1) v = vec3.scale(v, 0.5);
      d.v = v;
      d.w.x = v.z;
      let w = d.w;
      w = vec3.negate(w);
      w.y = 9;
      d.w = w;
    });
    expect(runOnEntity({ x: 1, v: { x: 2, y: 4, z: 6 } }, steer)).toMatchObject({
      y: 2,
      v: { x: 1, y: 2, z: 3 },
      w: { x: -3, y: 9 },
    });
  });

  test("compiled vector and quaternion helpers match their plain JavaScript results", () => {
    const compute = inline((v, w) => {
      const rotation = quat.slerp(quat.fromEuler(v), quat.lookRotation(w), 0.3);
      const flat = vec2.rotate(vec2.normalize(v), vec2.angle(w));
      const moved = vec3.moveToward(quat.rotate(quat.nlerp(rotation, quat.identity(), 0.2), v), vec3.cross(v, w), 0.5);
      return vec3.reflect(vec3.lerp(moved, { ...flat, z: ecs.smoothstep(0, 2, v.x) }, 0.25), vec3.normalize(w));
    });
    const [v, w] = [vec3.of(0.5, -1.25, 2), vec3.of(3, 1, 0.75)];
    const result = runOnEntity(
      { v, w },
      job((d) => void (d.v = compute(d.v, d.w))),
    );
    expect(vec3.distance(result.v, compute(v, w))).toBeLessThan(1e-5);
  });

  test("an optional component is undefined where it is missing, and a view is one parameter", () => {
    const world = new World();
    const entities = [world.create(Data, Engine), world.create(Data)];
    const read = job(({ data, engine }) => {
      data.x = engine?.speed ?? -1;
      data.on = engine !== undefined && engine.fuel > 0;
    });
    run(world.query(view({ data: write(Data), engine: optional(Engine) })), read);
    expect(entities.map((entity) => world.get(entity, Data))).toMatchObject([
      { x: 3, on: true },
      { x: -1, on: false },
    ]);
  });

  test("a job never changes a row that the query skips", () => {
    const world = new World();
    const cars = Array.from({ length: 1000 }, () => world.create(LocalTransform, Engine));
    cars.forEach((car, i) => world.setEnabled(car, Engine, i % 3 === 0 || i > 700));
    run(world.query(write(LocalTransform), write(Engine)), drive, 1);
    expect(cars.map((car) => world.get(car, Engine).fuel)).toEqual(
      cars.map((_, i) => (i % 3 === 0 || i > 700 ? 49 : 50)),
    );
  });

  test("a loop terminates even if the rows past the count hold values on which it would not", () => {
    const world = new World();
    const [survivor, destroyed] = [world.create(Data({ x: 3 })), world.create(Data({ x: Infinity }))];
    world.destroy(destroyed);
    run(
      world.query(write(Data)),
      job((d) => {
        while (d.x > 0) d.x--;
      }),
    );
    expect(world.get(survivor, Data).x).toBe(0);
  });

  test("a write marks the column as changed, and a read does not", () => {
    const world = new World();
    world.create(LocalTransform, Engine);
    const before = world.version;
    run(
      world.query(write(LocalTransform), Engine),
      job((t, engine) => void (t.scale = engine.speed)),
    );
    expect([LocalTransform, Engine].map((definition) => world.query(definition).changedSince(before))).toEqual([
      true,
      false,
    ]);
    const written = world.version;
    run(
      world.query(LocalTransform),
      job((t) => t.scale),
    );
    expect(world.version).toBe(written);
  });

  test("changed() passes a job only the chunks written since its last run", () => {
    const world = new World();
    const entity = world.create(Data, Engine);
    const count = job((d) => void d.int++);
    const query = world.query(write(Data), changed(Engine));
    for (const writesEngine of [false, false, true, false]) {
      if (writesEngine) world.set(entity, Engine, { fuel: 1 });
      run(query, count);
    }
    expect(world.get(entity, Data).int).toBe(2);
  });

  test("a job still accesses its rows after the arena has grown", () => {
    const world = new World();
    const query = world.query(write(Data));
    const count = job((d) => void d.int++);
    const kernels = [count, count.on("js")];
    kernels.forEach((kernel) => query.run(kernel));
    const largeArray = ecs.sharedArray("u8", ecs.arenaUsage().carvedBytes + 2 ** 23);
    const last = world.createMany(5000, Data).at(-1);
    kernels.forEach((kernel) => query.run(kernel));
    expect(world.get(last, Data).int).toBe(2);
    largeArray.dispose();
  });

  test("no name can inject code", () => {
    const name = '")) */ `${boom()}` \\\n(unreachable) ;; \u2028 é';
    const HostileName = component(`job.${name}`, { [name]: field.f32(1), mode: field.enum([name, "b"]) });
    const world = new World();
    const entity = world.create(HostileName);
    const addField = job((value, from) => void (value[name] += value.mode === name ? from[name] : 0));
    run(world.query(write(HostileName)), addField, { [name]: 2 });
    expect(world.get(entity, HostileName)[name]).toBe(3);
  });
});

test("lookRotation points -Z along the direction, and fromEuler rotates about Z, X, then Y", () => {
  for (const direction of [vec3.of(1, 2, 3), vec3.of(0, 0, 5), vec3.of(0, -2, 0), vec3.of(-4, 1, -1)]) {
    const rotation = quat.lookRotation(direction);
    expect(vec3.distance(quat.rotate(rotation, vec3.of(0, 0, -1)), vec3.normalize(direction))).toBeLessThan(1e-12);
    expect(quat.rotate(rotation, vec3.of(1, 0, 0)).y).toBeCloseTo(0, 12);
  }
  expect(quat.lookRotation(vec3.of())).toMatchObject({ w: 1 });
  const rotated = quat.rotate(quat.fromEuler(vec3.of(Math.PI / 2)), vec3.of(1, 0, 0));
  expect(vec3.distance(rotated, vec3.of(1, 0, 0))).toBeLessThan(1e-12);
});

import {
  CommandBuffer,
  World,
  arenaUsage,
  component,
  defer,
  event,
  field,
  has,
  isAlive,
  isEnabled,
  job,
  lookup,
  lookupUnchecked,
  optional,
  random,
  reduction,
  rowIndex,
  send,
  sharedArray,
  sharedComponent,
  system,
  thisEntity,
  without,
  write,
  writeRow,
} from "godotecs";
import { expect, test } from "vitest";
import { BACKENDS, describeEachBackend } from "./support.ts";

const Unit = component(
  "effects.Unit",
  { x: field.f32(), y: field.f32(), n: field.i32(), target: field.entity() },
  { enableable: true },
);
const Loot = component(
  "effects.Loot",
  { gold: field.u16(), at: field.vec2(), owner: field.entity(), wide: field.f64() },
  { enableable: true },
);
const Marked = component("effects.Marked");
const Hit = event("effects.Hit", { entity: field.entity(), kind: field.enum(["light", "heavy"]) });

function createFixture(count, seed = 1) {
  const world = new World({ seed });
  const units = Array.from({ length: count }, (_, n) => world.create(Unit({ n, x: Math.sin(n) * 1e3 })));
  return {
    world,
    units,
    query: world.query(write(Unit)),
    readField: (name) => units.map((entity) => world.get(entity, Unit)[name]),
  };
}

const writeRandom = job((unit) => {
  unit.x = random();
  unit.y = Math.random();
});

test("random numbers depend on the world's seed, and are the same on both back ends", () => {
  const sampleRandom = (backend, seed, runs = 1) => {
    const { query, readField } = createFixture(4001, seed);
    for (let run = 0; run < runs; run++) query.run(writeRandom.on(backend));
    return [readField("x"), readField("y")];
  };
  const [x, y] = sampleRandom("js", 1);
  expect(sampleRandom("wasm-simd", 1)).toEqual([x, y]);
  expect(sampleRandom("js", 2)[0]).not.toEqual(x);
  expect(sampleRandom("js", 1, 2)[0]).not.toEqual(x);

  // Chi-squared over 64 cells, for one row's two draws and for neighbouring rows. 110 is exceeded once in 4,000.
  for (const other of [y, [...x.slice(1), x[0]]]) {
    const cells = Array.from({ length: 64 }, () => 0);
    x.forEach((value, i) => cells[Math.floor(value * 8) * 8 + Math.floor(other[i] * 8)]++);
    expect(cells.reduce((sum, count) => sum + (count - x.length / 64) ** 2 / (x.length / 64), 0)).toBeLessThan(110);
  }
});

test("a sum of floats has the same bits on both back ends", () => {
  const { query, readField } = createFixture(3003);
  const total = reduction("sum");
  const add = job((unit) => total.add(unit.x * 1e-7 ** (unit.n % 3)));
  const [simd, js] = BACKENDS.map((backend) => (query.run(add.on(backend)), total.value));
  expect(simd).toBe(js);
  expect(simd).toBeCloseTo(
    readField("x").reduce((sum, x, n) => sum + x * 1e-7 ** (n % 3), 0),
    5,
  );
});

describeEachBackend((run) => {
  test("reductions are reset on each run, and have a result for each chunk", () => {
    const { world, units, query } = createFixture(1500);
    const [count, low, high] = [reduction("sum"), reduction("min"), reduction("max")];
    const measure = job((unit) => {
      if (unit.n % 2 === 0) return;
      count.add(1);
      low.add(unit.n);
      high.add(unit.n);
    });
    world.setEnabled(units[1], Unit, false);
    run(query, measure);
    run(query, measure);
    expect([count.value, low.value, high.value]).toEqual([749, 3, 1499]);
    expect(high.byChunk).toEqual(query.archetypes[0].chunks.map((chunk) => chunk.read(Unit).n.at(-1)));
    query.destroyAll();
    run(query, measure);
    expect([count.value, low.value, high.value, high.byChunk]).toEqual([0, Infinity, -Infinity, []]);
  });

  test("a job reads other entities' components, and treats destroyed and stale handles as missing", () => {
    const { world, units, query, readField } = createFixture(6);
    const stale = world.create(Loot({ gold: 9 }));
    world.destroy(stale);
    const chest = world.create(Loot({ gold: 500, at: { x: 1, y: 2 }, wide: 0.5 }));
    const disabledEntity = world.createMany(900, Loot({ gold: 7 }), Marked).at(-3);
    world.setEnabled(disabledEntity, Loot, false);
    [chest, disabledEntity, stale, 0, units[0], 2 ** 25 - 1].forEach((target, i) =>
      world.set(units[i], Unit, { target }),
    );
    const inspect = job((unit) => {
      const loot = lookup(unit.target, Loot);
      unit.x = loot ? loot.gold + loot.at.y + loot.wide : -1;
      unit.n = +isAlive(unit.target) + 2 * +has(unit.target, Marked) + 4 * +isEnabled(unit.target, Loot);
    });
    run(query, inspect);
    expect(readField("x")).toEqual([502.5, 7, -1, -1, -1, -1]);
    expect(readField("n")).toEqual([5, 3, 0, 0, 5, 0]);
    world.add(chest, Unit);
    run(query, inspect);
    expect(readField("x")[0]).toBe(502.5);
  });

  test("a job reads shared components, its own row's and other entities'", () => {
    const Team = sharedComponent("effects.Team", { home: field.vec2(), mood: field.enum(["calm", "angry"]) });
    const { world, units, readField } = createFixture(4);
    const read = job((unit, team) => {
      unit.x = team ? team.home.y + (team.mood === "angry" ? 100 : 0) : -1;
      unit.y = lookup(unit.target, Team)?.home.y ?? -1;
    });
    world.set(units[0], Unit, { target: units[2] });
    // Enough values are added and removed for archetypes to be reclaimed and renumbered.
    for (let y = 0; y < 200; y++) {
      world.set(units[1], Team, { home: { y } });
      world.set(units[2], Team, { home: { y: y + 0.5 }, mood: "angry" });
      if (y % 40 !== 39) continue;
      run(world.query(write(Unit), optional(Team)), read);
      expect([readField("x"), readField("y")]).toEqual([
        [-1, y, y + 100.5, -1],
        [y + 0.5, -1, -1, -1],
      ]);
    }
    expect(() =>
      run(
        world.query(Team),
        job((team) => void (team.mood = "calm")),
      ),
    ).toThrow(/E103.*commands\.set/);
  });

  test("missing data still reads 0 after loops and jobs have written to missing optional components", () => {
    const { world, readField } = createFixture(3);
    const query = world.query(write(Unit), optional(write(Loot)));
    query.forEach((_, loot) => void (loot && loot.gold++));
    for (const [, loot] of query.rows()) if (loot) loot.wide = 1;
    run(
      query,
      job((_, loot) => void (loot.wide = loot.gold = 7)),
    );
    run(
      query,
      job((unit, loot, empty) => void (unit.x = loot.wide + empty.get(unit.n))),
      sharedArray("f64"),
    );
    expect(readField("x")).toEqual([0, 0, 0]);
  });

  test("a lookup of a field that the job also writes throws, unless it is unchecked", () => {
    const { world, units, readField } = createFixture(2);
    world.add(units[1], Marked);
    world.set(units[0], Unit, { target: units[1] });
    const followers = world.query(write(Unit), without(Marked));
    expect(() =>
      run(
        followers,
        job((unit) => void (unit.n = lookup(unit.target, Unit).n)),
      ),
    ).toThrow(/E105.*effects\.Unit\.n/);
    run(
      followers,
      job((unit) => void (unit.y = lookup(unit.target, Unit).n)),
    );
    run(
      followers,
      job((unit) => void (unit.n = lookupUnchecked(unit.target, Unit).n + 4)),
    );
    expect([readField("y")[0], readField("n")[0]]).toEqual([1, 5]);
  });

  test("commands are recorded in row order, and can reference an entity that they create", () => {
    const { world, units, query } = createFixture(9);
    const drop = job((unit, commands) => {
      if (unit.n % 4 === 0) commands.destroy(thisEntity());
      else commands.setEnabled(thisEntity(), Unit, unit.n > 2);
      for (let i = 0; i < (unit.n & 3) - 1; i++) {
        const loot = commands.create(Loot({ gold: unit.n * 10 + i, owner: thisEntity() }));
        commands.add(loot, Marked);
      }
    });
    const commands = new CommandBuffer();
    run(query, drop, commands);
    expect(world.count()).toBe(9);
    commands.playback(world);
    expect(query.entities().sort()).toEqual([3, 5, 6, 7].map((i) => units[i]));
    const loot = world
      .query(Loot, Marked)
      .entities()
      .map((entity) => world.get(entity, Loot));
    expect(loot.map((drop) => drop.gold)).toEqual([20, 30, 31, 60, 70, 71]);
    expect(loot[0].owner).toBe(units[2]);
  });

  test("events reach their readers, and deferred calls run once the query is closed", () => {
    const { world, units, query } = createFixture(3);
    const receivedEvents = [];
    world.addSystem(system("effects.Reader", { onUpdate: (state) => receivedEvents.push(...state.read(Hit)) }));
    const mark = (entity) => world.add(entity, Marked);
    const strike = job((unit) => {
      if (unit.n > 0) send(Hit, { entity: thisEntity(), kind: unit.n > 1 ? "heavy" : "light" });
      else defer(mark, thisEntity());
    });
    run(query, strike);
    world.update(0);
    expect(receivedEvents).toEqual([
      { entity: units[1], kind: "light" },
      { entity: units[2], kind: "heavy" },
    ]);
    expect(world.has(units[0], Marked)).toBe(true);
  });

  test.each(["u8", "i16", "u32", "f32", "f64"])("a %s array is read at any index, and written at the row's", (kind) => {
    const { world, units, query } = createFixture(700);
    units.forEach((unit, n) => world.setEnabled(unit, Unit, n % 7 !== 0 || n > 650));
    const matchingValues = query.entities().map((entity) => world.get(entity, Unit).n);
    const [table, out] = [sharedArray(kind, [5, 6, 7]), sharedArray(kind, 2 + matchingValues.length * 6 + 1)];
    out.writeOffset = 2;
    const fill = job((unit, from, to) =>
      writeRow(to, from.get((unit.n % 5) - 1), [1, 2], { a: from.length, b: rowIndex() & 63 }, true),
    );
    run(query, fill, table, out);
    expect([...out.view]).toEqual([
      0,
      0,
      ...matchingValues.flatMap((n, i) => [[0, 5, 6, 7, 0][n % 5], 1, 2, 3, i & 63, 1]),
      0,
    ]);
  });

  test("an output array that is too short, or also read, throws before anything changes", () => {
    const { world, query, readField } = createFixture(5);
    const copy = job((unit, from, to) => writeRow(to, from[unit.n++]));
    const [short, long] = [sharedArray("f32", 4), sharedArray("f32", 5)];
    expect(() => run(query, copy, long, short)).toThrow(/E109.*needs 5.*has 4/);
    expect(() => run(query, copy, long, long)).toThrow(/E105/);
    long.writeOffset = -1;
    expect(() => run(query, copy, short, long)).toThrow(/E107.*writeOffset/);
    expect([readField("n"), world.isIterating]).toEqual([[0, 1, 2, 3, 4], false]);
  });

  test("runs and worlds leak no arena memory", () => {
    const total = reduction("sum");
    const sumLookups = job((unit) => total.add(+has(unit.target, Loot)));
    const measureCycleBytes = () => {
      const { world, query } = createFixture(50);
      run(query, sumLookups);
      world.dispose();
      return arenaUsage().usedBytes;
    };
    expect(measureCycleBytes()).toBe(measureCycleBytes());
  });
});

test("a shared array preserves its items as it grows, and zeroes the new ones", () => {
  const array = sharedArray("i16", [1, 2, 3]);
  array.resize(2);
  array.resize(40);
  expect([...array.view.slice(0, 4), array.get(1.5), array.get(40), array.length]).toEqual([1, 2, 0, 0, 2, 0, 40]);
  array.dispose();
  expect(array.view).toHaveLength(0);
  expect(() => sharedArray("float", 1)).toThrow(/E107.*"float"/);
  expect(() => array.resize(-1)).toThrow(/E107/);
  expect(() => reduction("mean")).toThrow(/E107.*"mean"/);
});

test("a job intrinsic throws when it is called outside a job", () => {
  expect(() => thisEntity()).toThrow(/E108.*only inside a job/);
});

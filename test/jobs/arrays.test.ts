import { World, component, field, optional, sharedArray, sharedComponent, write } from "godotecs";
import { expect, test } from "vitest";
import { compileJobSource } from "../../src/jobs/source.ts";
import { describeEachBackend } from "./support.ts";

const OUT_OF_RANGE_INDICES = [-1, -0.5, NaN, Infinity, -Infinity, 2 ** 32, -(2 ** 32), 1e20, 40];
const createSequence = (length) => Array.from({ length }, (_, index) => index + 1);
const Cursor = component("arrays.Cursor", {
  single: field.f32(),
  double: field.f64(),
  n: field.i32(),
  result: field.f64(),
  source: field.entity(),
});
const Lists = component("arrays.Lists", {
  short: field.array(field.i32(), 3),
  long: field.array(field.u16(), 40),
  other: field.array(field.f64(), 40),
  points: field.array(field.vec3(), 20),
});
const Table = sharedComponent("arrays.Table", { flag: field.f32(), values: field.array(field.i16(), 40) });
const Source = component("arrays.Source", { values: field.array(field.f32(), 40) });

describeEachBackend((run) => {
  test.each(["c.single", "c.double"])(
    "an out-of-range index %s into any kind of array reads 0 and writes nothing",
    (index) => {
      const world = new World();
      const source = world.create(Source({ values: createSequence(40) }));
      const lists = { short: createSequence(3), long: createSequence(40) };
      const entities = [...OUT_OF_RANGE_INDICES, 2].map((value) =>
        world.create(
          Cursor({ single: value, double: value, source }),
          Lists(lists),
          Table({ values: createSequence(40) }),
        ),
      );
      const text = `(c, l, table, list, array) => {
      const i = ${index}, local = [1, 2, 3];
      c.result = l.short[i] + l.long[i] + table.values[i] + list[i] + array[i] + array.get(i) + local[i] + lookup(c.source, Source).values[i];
      l.short[i] = l.long[i] = local[i] = 0;
      c.n = local[0] + local[1] + local[2];
    }`;
      run(
        world.query(write(Cursor), write(Lists), Table),
        compileJobSource(text, { constants: { Source } }),
        [1, 2, 3],
        sharedArray("u8", [1, 2, 3]),
      );
      const inRangeEntity = entities.pop();
      for (const entity of entities) {
        expect(world.get(entity, Cursor)).toMatchObject({ result: 0, n: 6 });
        expect(world.get(entity, Lists)).toMatchObject(lists);
      }
      expect(world.get(inRangeEntity, Cursor)).toMatchObject({ result: 24, n: 3 });
      expect(world.get(inRangeEntity, Lists)).toMatchObject({ short: [1, 2, 0], long: lists.long.with(2, 0) });
    },
  );

  test.each([
    "l.long[c.n] = 70000; l.long[5] += 1; c.result = l.long[c.n] + l.long[5]; l.long[c.n]++",
    "l.long[c.n * 2 ** 32] = 9; l.long[c.n / 2] = 9; l.short[c.n / 2] = 9",
    "l.points[c.n].y = 4; l.points[c.n + 1] = l.points[c.n]; const p = l.points[c.n]; p.z = 2; c.result = l.points[3].z",
    "for (const x of l.long) { if (x === c.n) continue; if (x > c.n + 9) break; c.result += x; }",
    "for (const p of l.points) { p.x = c.n; if (c.n === 3) return; }",
    "l.other = l.long; l.other[c.n] = 0",
  ])("%s has the same result as forEach", (body) => {
    const [actual, expected] = [true, false].map((asJob) => {
      const world = new World();
      const entities = createSequence(18).map((n) => world.create(Cursor({ n }), Lists({ long: createSequence(40) })));
      const query = world.query(write(Cursor), write(Lists));
      const source = `(c, l) => { ${body} }`;
      const readAll = () => entities.map((entity) => [world.get(entity, Cursor), world.get(entity, Lists)]);
      if (asJob) return (run(query, compileJobSource(source)), readAll());
      if (!body.includes("/ 2")) return (query.forEach(new Function(`return ${source}`)()), readAll());
      return readAll().map(([c, l]) => {
        if (c.n % 2 === 0) l.long[c.n / 2] = 9;
        if (c.n % 2 === 0 && c.n < 6) l.short[c.n / 2] = 9;
        return [c, l];
      });
    });
    expect(actual).toEqual(expected);
  });

  test("an indexed array of a missing optional component reads 0 and ignores writes", () => {
    const world = new World();
    const entities = [world.create(Cursor({ n: 30 })), world.create(Cursor({ n: 30 }), Lists)];
    run(
      world.query(write(Cursor), optional(write(Lists))),
      compileJobSource("(c, l) => { l.long[c.n] = 5; c.result = l.long[c.n]; }"),
    );
    expect(entities.map((entity) => world.get(entity, Cursor).result)).toEqual([0, 5]);
  });
});

test("the size of the generated code does not depend on an array's length", () => {
  const [short, long] = [100, 7000].map((length) => {
    const [Grid, Map] = ["Grid", "Map"].map((name) =>
      component(`arrays.${name}${length}`, { cells: field.array(field.u8(), length) }),
    );
    const text =
      "(c, g) => { g.cells = lookup(c.source, Map).cells; g.cells[c.n] += lookup(c.source, Map).cells[c.n]; for (const x of g.cells) c.n += x; }";
    return compileJobSource(text, { constants: { Map } })
      .print(new World().query(write(Cursor), write(Grid)))
      .split("\n").length;
  });
  expect(long).toBe(short);
});

test("a run-time index conflicts with a lookup of any element", () => {
  const text = "(c, l) => { l.long[c.n] = lookup(c.source, Lists).long[7]; }";
  const query = new World().query(Cursor, write(Lists));
  expect(() => query.run(compileJobSource(text, { constants: { Lists } }))).toThrow(/E105.*Lists.long/);
});

// Runs a random program on random data, both as a job and as plain JavaScript (the reference).
import { Random, World, component, field, optional, reduction, sharedArray, write } from "godotecs";
import { compileJobSource } from "../../src/jobs/source.ts";
import { INT_FIELDS, MODES, OUTPUT_WIDTH, generateProgram } from "./programs.ts";

const CELL_COUNT = 20;
const fields = {
  ...Object.fromEntries(INT_FIELDS.map((kind) => [kind, field[kind]()])),
  x: field.f32(),
  y: field.f32(),
  wide: field.f64(),
  on: field.bool(),
  mode: field.enum(MODES),
  list: field.array(field.f32(), 4),
  cells: field.array(field.i16(), CELL_COUNT),
};
const A = component("differential.A", fields, { enableable: true });
const B = component("differential.B", fields);
const O = component("differential.O", { x: field.f32() });
const One = component("differential.One", { x: field.f32() });

const FLOATS = [
  0,
  -0,
  NaN,
  Infinity,
  -Infinity,
  0.5,
  -0.5,
  2.5,
  1e-42,
  3.4e38,
  2 ** 31,
  -(2 ** 31),
  2 ** 32 + 512,
  1e20,
];
const INTS = [0, 1, -1, 127, 128, 255, 32767, 65535, 2 ** 24 + 1, 2 ** 31 - 1, -(2 ** 31)];
const ARRAYS = { i8: Int8Array, u8: Uint8Array, i16: Int16Array, u16: Uint16Array, i32: Int32Array, u32: Uint32Array };
const CASTS = {
  ...ARRAYS,
  x: Float32Array,
  y: Float32Array,
  0: Float32Array,
  1: Float32Array,
  2: Float32Array,
  3: Float32Array,
};

function createCase(seed, entityCount) {
  const rng = new Random(seed + 1e6);
  const pick = (items) => items[rng.nextUint() % items.length];
  const randomFloat = () => (rng.nextUint() % 4 === 0 ? pick(FLOATS) : rng.nextRange(-9, 9) * pick([1, 1, 1e-3, 1e5]));
  const randomInt = (kind) => ARRAYS[kind].of(rng.nextUint() % 2 ? pick(INTS) : rng.nextUint() >> pick([0, 28]))[0];
  const randomValues = () => ({
    ...Object.fromEntries(INT_FIELDS.map((kind) => [kind, randomInt(kind)])),
    x: randomFloat(),
    y: randomFloat(),
    wide: randomFloat(),
    on: pick([true, false]),
    mode: pick(MODES),
    list: [randomFloat(), randomFloat(), randomFloat(), randomFloat()],
    cells: Array.from({ length: CELL_COUNT }, () => randomInt("i16")),
  });
  const world = new World();
  const isMasked = seed % 3 === 0;
  for (let i = 0; i < entityCount; i++) {
    const entity = world.create(
      A(randomValues()),
      B(randomValues()),
      ...(i % 5 === 4 && seed % 2 ? [O({ x: randomFloat() })] : []),
    );
    if (isMasked && rng.nextUint() % 2) world.setEnabled(entity, A, false);
  }
  const query = world.query(write(A), B, optional(write(O)));
  return {
    world,
    query,
    dt: pick([1 / 60, -0.75, 1e9 + 0.5]),
    k: pick([0, 5, -3, 2 ** 31 - 1]),
    table: Array.from({ length: 8 }, randomFloat),
  };
}

const readState = (world) => world.entities().map((entity) => [world.get(entity, A), world.tryGet(entity, O)]);

/** `execute(query, job, args)` runs the job in the mode under test. `bytes` is all memory that the job may write. */
export function runAsJob(seed, entityCount, backend, execute = (query, job, args) => query.run(job, ...args)) {
  const { world, query, dt, k, ...inputs } = createCase(seed, entityCount);
  const calls = [];
  const recordCall = (...values) => calls.push(values);
  const job = compileJobSource(generateProgram(seed).job, { constants: { recordCall } }).on(backend);
  const [table, out] = [sharedArray("f32", inputs.table), sharedArray("f32", entityCount * OUTPUT_WIDTH)];
  const [total, minimum] = [reduction("sum"), reduction("min")];
  execute(query, job, [dt, k, table, out, total, minimum]);

  const chunks = world.query().archetypes.flatMap((archetype) => archetype.chunks);
  const lanes = chunks.flatMap((chunk) =>
    [A, O].filter((definition) => chunk.has(definition)).map((definition) => chunk.read(definition)),
  );
  const toHex = (laneData) =>
    ArrayBuffer.isView(laneData)
      ? Buffer.from(laneData.buffer, laneData.byteOffset, laneData.byteLength).toString("hex")
      : Object.values(laneData).map(toHex).join();
  const bytes = toHex([lanes, out.view]);
  const result = { state: readState(world), calls, out: [...out.view], total: total.value, minimum: minimum.value };
  for (const resource of [world, table, out]) resource.dispose();
  return { result, bytes };
}

// The library's transcendental functions have no JavaScript equivalent, so the reference calls a one-row job.
// math.test.ts checks them.
const oracle = new World();
const oracleEntity = oracle.create(One);
const routineJobs = new Map();
function callRoutine(name, x) {
  if (!routineJobs.has(name)) routineJobs.set(name, compileJobSource(`(v) => { v.x = Math.${name}(v.x); }`).on("js"));
  oracle.set(oracleEntity, One, { x });
  oracle.query(write(One)).run(routineJobs.get(name));
  return oracle.get(oracleEntity, One).x;
}

function withStorageCasts(object) {
  if (object?.list) object.list = withStorageCasts(object.list);
  if (object?.cells) object.cells = Int16Array.from(object.cells);
  const set = (target, key, value) => Reflect.set(target, key, CASTS[key] ? CASTS[key].of(value)[0] : value);
  return object && new Proxy(object, { set });
}

export function runAsReference(seed, entityCount) {
  const { world, query, dt, k, table } = createCase(seed, entityCount);
  const result = { calls: [], out: new Float32Array(entityCount * OUTPUT_WIDTH), total: 0, minimum: Infinity };
  const entities = query.entities();
  let row = 0;
  const scope = {
    routine: callRoutine,
    recordCall: (...values) => result.calls.push(values),
    defer: (callback, ...values) => callback(...values),
    thisEntity: () => entities[row],
    rowIndex: () => row,
    writeRow: (out, ...values) => out.set(values, row * OUTPUT_WIDTH),
  };
  const body = new Function(...Object.keys(scope), `return ${generateProgram(seed).ref}`)(...Object.values(scope));
  const total = { add: (value) => (result.total += value) };
  const minimum = { add: (value) => (result.minimum = Math.min(result.minimum, value)) };
  for (; row < entities.length; row++) {
    const entity = entities[row];
    const [a, o] = [world.get(entity, A), world.tryGet(entity, O)];
    body(
      withStorageCasts(a),
      world.get(entity, B),
      withStorageCasts(o),
      dt,
      k,
      { get: (i) => Math.fround(table[Math.floor(i)] ?? 0) },
      result.out,
      total,
      minimum,
    );
    world.set(entity, A, { ...a, list: [...a.list], cells: [...a.cells] });
    if (o) world.set(entity, O, o);
  }
  const state = readState(world);
  world.dispose();
  return { ...result, out: [...result.out], state };
}

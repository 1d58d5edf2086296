import { registry } from "godotecs";
import { expect, test } from "vitest";
import { Quaternion, Vector2i, Vector3, createFacade } from "./facade.ts";

test("an error in an observer does not fail the call that triggered it", () => {
  const { ecs, reported } = createFacade();
  ecs.onAdd("Health", () => JSON.parse("{"));
  expect(ecs.isAlive(ecs.spawn({ Health: {} }))).toBe(true);
  expect(reported).toHaveLength(1);
});

test("fields that GDScript defines keep their names and hints", () => {
  const { ecs } = createFacade();
  ecs.defineComponent("methods.Gun", { maxAmmo: 6, spread: { default: 1, range: [0, 5] } }, { category: "Combat" }, [
    "spread",
  ]);
  const { fields, options } = registry.get("methods.Gun");
  expect([fields.maxAmmo.kind, fields.spread.kind, fields.spread.hints, options.category]).toEqual([
    "i32",
    "f32",
    { range: [0, 5] },
    "Combat",
  ]);
  expect(ecs.getComponent(ecs.spawn({ "methods.Gun": {} }), "methods.Gun")).toEqual({ maxAmmo: 6, spread: 1 });
});

test("migrate receives saved values as Variants, through the most recently passed Callable", () => {
  const { ecs } = createFacade();
  const defaults = { aim: new Vector3(0, 0, 0), turn: new Quaternion(0, 0, 0, 1), foe: new Vector2i(-1, 0) };
  const define = (migrate) => ecs.defineComponent("methods.Aim", defaults, { version: 2, migrate }, []);
  const first = Object.assign(() => ({}), { isFreed: true });
  const saved = { target: { x: 1, y: 2, z: 3 }, turn: { x: 1, y: 0, z: 0, w: 0 }, foe: 2 ** 24 + 5 };
  const migrate = () => registry.get("methods.Aim").options.migrate!(saved, 1);
  define(first);
  expect(migrate).toThrow("E236");
  define(({ target, turn, foe }) => ({ aim: target, turn, foe }));
  expect(migrate()).toEqual({ aim: saved.target, turn: saved.turn, foe: saved.foe });
});

test("a job retains its arguments after a rejected call", () => {
  const { world, ecs } = createFacade();
  const entity = ecs.spawn({ Health: { value: 0 } });
  ecs.addJob("heal", ["Health"], "(h, dt, rate) => { h.value += rate * dt; }", { args: [4] });
  expect(() => ecs.setJobArgs("heal", [new Vector3(1, 1, 1)])).toThrow("heal:1");
  expect(() => ecs.addJob("heal", ["Health"], "(h) => { h.value = 0; }", {})).toThrow("E238");
  world.update(0.5);
  expect(ecs.getField(entity, "Health", "value")).toBe(2);
});

test("a job takes arguments with or without the delta, and an entity argument stays a handle", () => {
  const { world, ecs } = createFacade();
  const entity = ecs.spawn({ Health: {} });
  ecs.addJob("plain", ["Health"], "(h, amount, other) => { if (other === thisEntity()) h.value = amount; }", {
    args: [42, entity],
  });
  ecs.addJob("timed", ["Health"], "(h, step, rate) => { h.max = step * rate; }", { args: [100] });
  expect(() => ecs.addJob("named", ["Health"], "(h, dt) => { h.value = dt; }", { args: [1] })).toThrow(
    /E106.*option "all"/,
  );
  expect(() => ecs.addJob("masked", ["Health"], "(h, e) => { h.value = e | 0; }", { args: [entity] })).toThrow("E102");
  world.update(0.5);
  expect(["value", "max"].map((name) => ecs.getField(entity, "Health", name))).toEqual([42, 50]);
});

test("a job names fields in snake_case, and takes no parameter for a tag", () => {
  const { world, ecs } = createFacade();
  const entity = ecs.spawn({ DestroyTag: {}, NavRequest: {} });
  ecs.addJob("number", ["DestroyTag", "NavRequest"], "(request) => { request.request_id = 9; }", {});
  world.update(0);
  expect(ecs.getField(entity, "NavRequest", "request_id")).toBe(9);
});

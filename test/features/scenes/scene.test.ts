import * as ecs from "godotecs";
import { describe, expect, it } from "vitest";
import { Brain, Every, Item, Likes, Mind, Stunned } from "../../serialization/random-world.ts";

const { EntityScene, Health, LocalTransform, NULL_ENTITY, Name, Parent, World, spawnScene, spawnSceneMany } = ecs;
const Squad = ecs.sharedComponent("Squad", { leader: ecs.field.entity() });

function createTankScene() {
  const scene = new EntityScene();
  const hull = scene.addEntity([LocalTransform({ pos: { x: 9 }, scale: 2 }), Name({ value: "hull" }), Brain]);
  const turret = scene.addEntity([LocalTransform({ pos: { y: 1 } }), Stunned, Squad({ leader: hull })], hull);
  const gun = scene.addEntity([Brain(Object.assign(new Mind(), { goals: ["aim"] }))], turret);
  scene.set(hull, Every, { entity: gun, string: "front" });
  scene.setEnabled(turret, Stunned, false);
  scene.push(gun, Item, { name: "shell", owner: hull });
  scene.relate(gun, Likes, hull);
  return scene;
}

function expectTank(world, hull, pos) {
  const [turret] = world.children(hull);
  const [gun] = world.children(turret);
  expect(world.get(hull, LocalTransform)).toMatchObject({ pos, scale: 2 });
  expect(world.get(hull, Every)).toMatchObject({ entity: gun, string: "front" });
  expect(world.get(turret, LocalTransform).pos).toEqual({ x: 0, y: 1, z: 0 });
  expect([world.get(turret, Parent).value, world.get(turret, Squad).leader]).toEqual([hull, hull]);
  expect(world.isEnabled(turret, Stunned)).toBe(false);
  expect([...world.buffer(gun, Item)]).toEqual([{ count: 0, name: "shell", owner: hull }]);
  expect(world.targets(gun, Likes)).toEqual([hull]);
  expect(world.get(gun, Brain).goals).toEqual(["aim"]);
  world.get(gun, Brain).goals.push("not shared with the next copy");
}

describe("spawning a scene", () => {
  it("returns the root at the position, with references remapped to the copy", () => {
    const [world, scene] = [new World(), createTankScene()];
    expectTank(world, spawnScene(world, scene, { x: 1, y: 2, z: 3 }), { x: 1, y: 2, z: 3 });
    expectTank(world, spawnScene(world, scene), { x: 9, y: 0, z: 0 });
    expect(world.count()).toBe(6);
  });

  it("spawns copies across chunks from a count, positions or floats", () => {
    const [world, scene] = [new World(), createTankScene()];
    const positions = Array.from({ length: 400 }, (_, x) => ({ x, y: 5, z: x + 1 }));
    spawnSceneMany(world, scene, positions).forEach((hull, copy) => expectTank(world, hull, positions[copy]));
    expectTank(world, spawnSceneMany(world, scene, Float32Array.of(0, 0, 0, 4, 5, 6))[1], { x: 4, y: 5, z: 6 });
    for (const hull of spawnSceneMany(world, scene, 3)) world.destroyWithChildren(hull);
    expect(world.count()).toBe(402 * 3);
  });

  it.each([1, 2, 32, 33])("produces the same world with spawnScene and spawnSceneMany, for %i children", (children) => {
    const scene = createTankScene();
    const mast = scene.addEntity([Stunned]);
    for (let i = 0; i < children; i++) scene.addEntity([Health({ value: i })], mast);
    const [single, bulk] = [new World(), new World()];
    // The free list then returns indices in descending order.
    for (const world of [single, bulk]) for (const entity of world.createMany(100, Health)) world.destroy(entity);
    for (let x = 0; x < 200; x++) {
      expect([spawnScene(single, scene, { x, y: 1, z: 2 })]).toEqual(spawnSceneMany(bulk, scene, [{ x, y: 1, z: 2 }]));
    }
    expect(single.checksum()).toBe(bulk.checksum());
    const loaded = ecs.loadWorld(ecs.saveWorld(single));
    const getChildLists = (world) =>
      world
        .query(Stunned)
        .entities()
        .map((entity) => world.children(entity));
    expect(getChildLists(single)[0]).toHaveLength(children);
    expect([getChildLists(single), getChildLists(bulk)]).toEqual([getChildLists(loaded), getChildLists(loaded)]);
  });

  it("spawns no entity for a null or empty scene", () => {
    const world = new World();
    expect([spawnScene(world, null), spawnScene(world, new EntityScene())]).toEqual([NULL_ENTITY, NULL_ENTITY]);
    expect([spawnSceneMany(world, new EntityScene(), 5), world.count()]).toEqual([[], 0]);
  });

  it("adds a LocalTransform to a positioned root, offsets other roots, and reflects later scene changes", () => {
    const [world, scene] = [new World(), new EntityScene()];
    const root = scene.addEntity([Health]);
    expect(world.has(spawnScene(world, scene), LocalTransform)).toBe(false);
    expect(world.get(spawnScene(world, scene, { x: 1, y: 0, z: 0 }), LocalTransform).pos.x).toBe(1);
    scene.set(root, Every, { entity: scene.addEntity([LocalTransform({ pos: { x: 2 } })]) });
    const other = world.get(spawnScene(world, scene, { x: 10, y: 0, z: 0 }), Every).entity;
    expect(world.get(other, LocalTransform).pos.x).toBe(12);
  });

  it("notifies observers after each copy is complete", () => {
    const world = new World();
    const observedValues = [];
    world.onAdd(Name, (hull) => observedValues.push(world.children(hull).length));
    world.onAdd(Squad, (turret) => observedValues.push(world.isAlive(world.get(turret, Squad).leader)));
    spawnSceneMany(world, createTankScene(), 2);
    expect(observedValues).toEqual([1, 1, true, true]);
  });

  it("rejects invalid input without creating entities", () => {
    const [world, scene] = [new World(), createTankScene()];
    const foreignEntity = world.create(Health);
    expect(() => scene.addEntity([], foreignEntity)).toThrow("E410");
    expect(() => scene.addEntity([Every({ entity: foreignEntity })])).toThrow(/E410.*kit.Every.entity/);
    expect(() => scene.addEntity([Health({ valeu: 1 })])).toThrow("E006");
    const root = scene.addEntity();
    expect(() => scene.set(root, Parent, { value: scene.addEntity([], root) })).toThrow("E019");
    expect(() => spawnScene(world, scene, { x: 1 })).toThrow("E016");
    expect(() => spawnScene(world, "tank.tres")).toThrow("E016");
    expect(() => spawnSceneMany(world, scene, 2 ** 23)).toThrow("E013");
    expect(() => world.query(Health).forEach(() => spawnScene(world, scene))).toThrow("E012");
    expect(world.count()).toBe(1);
  });
});

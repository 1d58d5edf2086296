import * as ecs from "godotecs";
import { Name, Parent, Prefab, World, component, field, type Entity } from "godotecs";
import type { OperationParams } from "./suite.ts";
import type { Benchmark } from "../../harness/types.ts";

const Position = component("bench.Position", { x: field.f32(), y: field.f32(), z: field.f32() });
const Health = component("bench.Health", { value: field.i32() }, { enableable: true });
const Marked = component("bench.Marked");
const Team = ecs.sharedComponent("bench.Team", { id: field.i32() });
const Bag = ecs.objectComponent("bench.Bag", () => ({ coins: 1 }));
const Step = ecs.bufferElement("bench.Step", { cost: field.f32() });
const Score = ecs.singleton("bench.Score", { points: field.i32() });
const Hit = ecs.event("bench.Hit", { damage: field.i32() });
const Likes = ecs.relation("bench.Likes");

/** Sets up `world` and returns the measured function, which returns 1 or true if its result is correct. */
type Operation = (world: World, entities: Entity[]) => (entity: Entity) => number | boolean;

function createDeferredOperation(
  world: World,
  record: (commands: ecs.CommandBuffer, entity: Entity) => void,
  batch = 100,
) {
  const commands = world.commandBuffer();
  let recorded = 0;
  return (entity: Entity) => {
    record(commands, entity);
    if (++recorded % batch === 0) commands.playback();
    return commands.skipped === 0;
  };
}

const OPERATIONS: Record<string, Operation> = {
  isAlive: (world) => (entity) => world.isAlive(entity),
  has: (world) => (entity) => world.has(entity, Position),
  get: (world) => (entity) => world.get(entity, Position).y,
  "set, get": (world) => (entity) => (world.set(entity, Position, { x: 1, z: 2 }), world.get(entity, Position).x),
  "ref, write, read": (world) => (entity) => {
    const position = world.ref(entity, Position);
    position.x = 1;
    return position.x;
  },
  "set a string, get": (world) => (entity) => (
    world.set(entity, Name, { value: "orc" }),
    world.get(entity, Name).value === "orc"
  ),
  "setEnabled, isEnabled": (world) => (entity) => (
    world.setEnabled(entity, Health, false),
    !world.isEnabled(entity, Health)
  ),
  "add, remove a tag": (world) => (entity) => (world.add(entity, Marked), world.remove(entity, Marked)),
  "add, remove a shared value": (world) => (entity) => (
    world.add(entity, Team, { id: entity & 3 }),
    world.remove(entity, Team)
  ),
  "add, remove an object": (world) => (entity) => (world.add(entity, Bag), world.remove(entity, Bag)),
  "add, remove, observed"(world) {
    let callCount = 0;
    world.onAdd(Marked, () => callCount++);
    world.onRemove(Marked, () => callCount++);
    return (entity) => ((callCount = 0), world.add(entity, Marked), world.remove(entity, Marked), callCount === 2);
  },
  "create, destroy": (world) => () => {
    const entity = world.create(Position({ x: 1 }), Health, Name);
    world.destroy(entity);
    return !world.isAlive(entity);
  },
  "instantiate, destroy"(world) {
    const prefab = world.create(Prefab, Position({ y: 1 }), Health, Name);
    return () => {
      const entity = world.instantiate(prefab);
      const { y } = world.get(entity, Position);
      world.destroy(entity);
      return y;
    };
  },
  "create a child, children, destroy": (world) => (entity) => {
    const child = world.create(Position, Parent({ value: entity }));
    const { length } = world.children(entity);
    world.destroy(child);
    return length;
  },
  "buffer push, at, clear": (world) => (entity) => {
    const steps = world.buffer(entity, Step);
    steps.push({ cost: 1 });
    const { cost } = steps.at(0);
    steps.clear();
    return cost;
  },
  "relate, targets, unrelate"(world, entities) {
    const [target] = entities;
    for (const source of entities) world.relate(source, Likes, entities[1]);
    return (entity) => (
      world.relate(entity, Likes, target),
      world.targets(entity, Likes).length === 2 && world.unrelate(entity, Likes, target)
    );
  },
  "count a related query"(world, entities) {
    for (const entity of entities) world.relate(entity, Likes, entity);
    return (entity) => world.query(Position, ecs.related(Likes, entity)).count();
  },
  "setSingleton, getSingleton": (world) => () => (
    world.setSingleton(Score, { points: 1 }),
    world.getSingleton(Score).points
  ),
  "send, read an event"(world) {
    let unread = 0;
    world.addSystem(
      ecs.system("bench.Read", {
        onUpdate(state) {
          for (const hit of state.read(Hit)) unread -= hit.damage;
        },
      }),
    );
    return () => {
      world.send(Hit, { damage: 1 });
      if (++unread === 100) world.update(1 / 60);
      return unread < 100;
    };
  },
  "find a query, count, matches": (world, entities) => (entity) => {
    const query = world.query(ecs.write(Position), ecs.without(Marked));
    return query.count() === entities.length && query.matches(entity);
  },
  "record, play set": (world) =>
    createDeferredOperation(world, (commands, entity) => commands.set(entity, Position, { x: 1 })),
  "record, play add and remove": (world) =>
    createDeferredOperation(
      world,
      (commands, entity) => (commands.add(entity, Marked), commands.remove(entity, Marked)),
    ),
  "record, play create and destroy": (world) =>
    createDeferredOperation(world, (commands) => commands.destroy(commands.create(Position({ x: 1 }), Health))),
  "update with ten systems"(world) {
    let runs = 0;
    for (let i = 0; i < 10; i++)
      world.addSystem(ecs.system(`bench.Idle${i}`, { requires: Position, onUpdate: () => runs++ }));
    return () => ((runs = 0), world.update(1 / 60), runs === 10);
  },
};

export default function ({ operation, size, calls }: OperationParams): Benchmark {
  const world = new World({ seed: 1 });
  const entities = world.createMany(size, Position({ y: 1 }), Health, Name);
  const runOperation = OPERATIONS[operation](world, entities);
  const random = Float64Array.from(entities, () => entities[world.rng.nextInt(0, size)]);
  let next = 0;
  let correctCount = 0;
  function run() {
    for (let call = 0; call < calls; call++) {
      correctCount += Number(runOperation(random[next]));
      if (++next === size) next = 0;
    }
  }
  return { run, result: () => [correctCount, world.query(Position, ecs.without(Marked)).count()] };
}

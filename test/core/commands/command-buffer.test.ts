import { CommandBuffer, NULL_ENTITY, Name, Parent, entityIndex, system } from "godotecs";
import { expect, test } from "vitest";
import { Aim, Hp, Likes, Pos, Step, Tag } from "../../support/components.ts";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

test("commands are encoded compactly, with their values copied at recording time", () => {
  const world = createTestWorld();
  const entity = world.create(Pos({ y: 5 }));
  const commands = world.commandBuffer();
  const values = { x: 1 };
  commands.set(entity, Pos, values);
  values.x = 2;
  expect([commands.count, commands.pending.length, world.get(entity, Pos).x]).toEqual([1, 32, 0]);
  commands.playback();
  expect([world.get(entity, Pos), commands.count]).toEqual([{ x: 1, y: 5 }, 0]);
});

test("commands play back by sort key, then in recording order, regardless of which writer recorded first", () => {
  const playWithKeys = (keys) => {
    const world = createTestWorld();
    const log = world.create();
    const commands = world.commandBuffer();
    for (const cost of [0, 1]) {
      for (const key of keys) {
        const writer = key === 0 ? commands : commands.parallelWriter(key);
        writer.append(log, Step, { cost: key * 10 + cost, to: key === 0 ? log : writer.create() });
      }
    }
    commands.playback();
    return [...world.buffer(log, Step)];
  };
  expect(playWithKeys([2, 0, 1]).map(({ cost }) => cost)).toEqual([0, 1, 10, 11, 20, 21]);
  expect(playWithKeys([2, 0, 1])).toEqual(playWithKeys([1, 2, 0]));
});

test("a world's buffer reserves handles immediately, and clear frees them", () => {
  const world = createTestWorld();
  const commands = world.commandBuffer();
  const reserved = commands.create(Pos({ x: 1 }));
  const holder = world.create(Aim({ at: reserved }));
  expect([world.isAlive(reserved), world.count()]).toEqual([false, 1]);
  expectErrorCode(() => world.get(reserved, Pos), "E010", "played back");
  commands.playback();
  expect(world.get(world.get(holder, Aim).at, Pos).x).toBe(1);

  const discarded = commands.instantiate(holder);
  commands.clear();
  commands.playback();
  expect([entityIndex(world.create()), world.isAlive(discarded), world.count()]).toEqual([
    entityIndex(discarded),
    false,
    3,
  ]);
});

test("an unbound buffer resolves placeholders, including those in fields, on each playback", () => {
  const commands = new CommandBuffer();
  const leader = commands.create(Name({ value: "leader" }));
  const follower = commands.create(Aim({ at: leader }), Parent({ value: leader }), Name({ value: "follower" }));
  commands.relate(follower, Likes, leader);
  const world = createTestWorld();
  commands.playback(world);
  commands.playback(world);
  const followers = world.query(Aim).entities();
  const leaders = followers.map((entity) => world.get(entity, Aim).at);
  expect(new Set(leaders).size).toBe(2);
  leaders.forEach((entity, i) => {
    expect([world.get(entity, Name).value, world.children(entity), world.sources(Likes, entity)]).toEqual([
      "leader",
      [followers[i]],
      [followers[i]],
    ]);
  });

  const capacity = commands.pending.views.u8.length;
  commands.clear();
  expect([commands.count, commands.pending.views.u8.length]).toEqual([0, capacity]);
});

test("a placeholder is invalid outside its buffer", () => {
  const world = createTestWorld();
  const [owner, other] = [new CommandBuffer(), new CommandBuffer()];
  const placeholder = owner.create();
  other.create();
  expectErrorCode(() => other.destroy(placeholder), "E041");
  expectErrorCode(() => other.create(Aim({ at: placeholder })), "E007");
  expectErrorCode(() => world.create(Aim({ at: placeholder })), "E007");
  expectErrorCode(() => world.add(placeholder, Tag), "E010", "placeholder");
  owner.clear();
  owner.create();
  expectErrorCode(() => owner.destroy(placeholder), "E041");
  expectErrorCode(() => owner.playback(), "E042");
  expectErrorCode(() => world.commandBuffer().playback(createTestWorld()), "E042");
});

test("a command after a destroy throws after the other commands are applied, and a second destroy is a no-op", () => {
  const world = createTestWorld();
  const [target, other] = world.createMany(2);
  const commands = world.commandBuffer();
  commands.destroy(target);
  commands.destroy(target);
  commands.add(target, Tag);
  commands.add(other, Tag);
  expectErrorCode(() => commands.playback(), "E040", "entity 0v1", "add");
  expect([world.has(other, Tag), commands.count, commands.skipped]).toEqual([true, 0, 0]);
});

test("a command for an already destroyed entity is skipped and counted", () => {
  const world = createTestWorld();
  const target = world.create(Hp);
  const commands = world.commandBuffer();
  commands.setEnabled(target, Hp, false);
  commands.destroy(target);
  const copy = commands.instantiate(target);
  const child = commands.create(Parent({ value: target }));
  world.destroy(target);
  const successor = world.create(Hp);
  commands.playback();
  expect([commands.skipped, world.skippedCommands, world.isEnabled(successor, Hp), world.isAlive(copy)]).toEqual([
    3,
    3,
    true,
    false,
  ]);
  expect(world.get(child, Parent).value).toBe(NULL_ENTITY);
});

test("commands that observers record during playback are played back, and an infinite loop throws", () => {
  const world = createTestWorld();
  const commands = world.commandBuffer();
  world.onAdd(Pos, (entity) => commands.add(entity, Tag));
  const entity = commands.create(Pos);
  commands.playback();
  expect(world.has(entity, Tag)).toBe(true);
  world.onAdd(Hp, () => commands.create(Hp));
  commands.create(Hp);
  expectErrorCode(() => commands.playback(), "E043");
  expect(commands.count).toBe(0);
});

test("state.commands plays back after its system, and groupCommands after the group", () => {
  const world = createTestWorld();
  const counts = [];
  const createCountingSystem = (name, group) => system(name, { group, onUpdate: () => counts.push(world.count()) });
  world.addSystem(
    system("Spawn", {
      onUpdate: (state) => state.commands.create() + state.groupCommands.create() + counts.push(world.count()),
    }),
  );
  world.addSystem(createCountingSystem("SameGroup", "variable"));
  world.addSystem(createCountingSystem("NextGroup", "presentation"));
  world.update(0);
  expect(counts).toEqual([0, 1, 2]);
});

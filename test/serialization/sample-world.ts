import { LocalTransform, Name, Parent, World, system } from "godotecs";
import { Brain, Carried, Curve, Every, Hit, Item, Likes, Score, Stunned, Team, Track } from "./random-world.ts";

/** A small world with every kind of definition. The fixtures are saves of it, so it must never change. */
export function createSampleWorld() {
  const world = new World({ name: "sample", seed: 7 });
  const curve = Curve({ points: [{ x: 1, y: 0.1 }], label: "bend" });
  const [stale, destroyed, alsoDestroyed] = world.createMany(3);
  world.destroy(stale);
  const hero = world.create(
    LocalTransform({ pos: { x: 1.5 } }),
    Name({ value: "Zoë 🐉" }),
    Brain,
    Team({ id: 2, curve }),
  );
  const values = {
    bool: true,
    i8: -8,
    u8: 8,
    i16: -16,
    u16: 16,
    i32: -32,
    u32: 4e9,
    f32: -Infinity,
    f64: 0.1,
    vec2: { x: -0 },
  };
  const references = { entity: stale, string: "a\nb", resource: "res://orc.png", mode: "fly", track: Track({ curve }) };
  const sword = world.create(Every({ ...values, ...references, list: [1, 2, 3] }), Stunned, Parent({ value: hero }));
  const shield = world.create(Every({ f32: NaN }), Stunned, Parent({ value: hero }));
  world.destroyMany([destroyed, alsoDestroyed]);
  world.setEnabled(shield, Stunned, false);
  world.get(hero, Brain).memory.set("seen", new Set([7n, new Date(5), Uint8Array.of(1), { $: undefined }]));
  world.buffer(hero, Item).push({ count: 2, name: "rope", owner: sword });
  world.buffer(hero, Item).push();
  world.relate(hero, Likes, sword);
  world.relate(shield, Carried, hero);
  world.setSingleton(Score, { points: 12, leader: hero });
  world.addSystem(system("sample.Read", { onUpdate: (state) => void [...state.read(Hit), state.rng.nextUint()] }));
  world.send(Hit, { damage: 1 });
  world.update(0.02);
  world.send(Hit, { damage: 2, target: hero });
  return world;
}

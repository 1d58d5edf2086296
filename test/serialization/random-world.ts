// Random worlds that use every kind of definition and field, and a description of a world through its public API.
import {
  DisabledTag, EcsTime, FixedConfig, LocalTransform, NULL_ENTITY, Name, Parent, Random, World,
  blobAsset, bufferElement, component, event, field, objectComponent, relation, sharedComponent, singleton, system, write,
} from "godotecs"; // prettier-ignore

export const Curve = blobAsset("kit.Curve", { points: field.array(field.vec2()), label: field.string() });
export const Track = blobAsset("kit.Track", { curve: field.blob(Curve), laps: field.u8(3) });
export const Every = component(
  "kit.Every",
  {
    bool: field.bool(), i8: field.i8(), u8: field.u8(), i16: field.i16(), u16: field.u16(), i32: field.i32(),
    u32: field.u32(), f32: field.f32(), f64: field.f64(), vec2: field.vec2(), vec4: field.vec4(), quat: field.quat(),
    color: field.color(), entity: field.entity(), string: field.string(), resource: field.resource(),
    mode: field.enum(["idle", "run", "fly"]), list: field.array(field.i16(), 3), track: field.blob(Track),
  }, // prettier-ignore
  { enableable: true },
);
export const Stunned = component("kit.Stunned", {}, { enableable: true });
export const Team = sharedComponent("kit.Team", { id: field.i32(), motto: field.string(), curve: field.blob(Curve) });
export const Item = bufferElement("kit.Item", { count: field.u8(), name: field.string(), owner: field.entity() });
export const Score = singleton("kit.Score", { points: field.f64(), leader: field.entity(), track: field.blob(Track) });
export const Hit = event("kit.Hit", { damage: field.f32(), target: field.entity() });
export const Likes = relation("kit.Likes");
export const Carried = relation("kit.Carried", { exclusive: true, onTargetDestroyed: "destroy" });

export class Mind {
  goals = [];
  memory = new Map();
  mood = 0;
  isCalm() {
    return this.mood === 0;
  }
}
export const Brain = objectComponent("kit.Brain", () => new Mind());

const ATTACHABLE = [LocalTransform, Name, Parent, DisabledTag, Every, Stunned, Team, Brain];
const FLOATS = [0, -0, 1.5, -3.25, 0.1, 1e-40, 3e38, NaN, Infinity, -Infinity];
const TEXTS = ["", "orc", "Zoë 🐉", 'a "quote"\r\n\\', "\u0000", "\ud800", "NaN", "__proto__"];
const curves = [null, Curve({ points: [{ x: 1, y: NaN }], label: "é" }), Curve({})];
const tracks = [null, Track({ curve: curves[1] }), Track({ curve: curves[1], laps: 9 })];

/** Applies `stepCount` random changes, which depend only on `rng` and the state of `world`. */
export function applyRandomChanges(world, rng, stepCount) {
  const pickRandom = (list) => list[rng.nextInt(0, list.length)];
  const nextFloat = () => (rng.nextInt(0, 2) ? pickRandom(FLOATS) : rng.nextRange(-1e6, 1e6));
  for (let step = 0; step < stepCount; step++) {
    const liveEntities = world.entities();
    const [a, b] = [pickRandom(liveEntities) ?? NULL_ENTITY, pickRandom(liveEntities) ?? NULL_ENTITY];
    const createEveryValues = () => ({
      bool: rng.nextInt(0, 2) === 1, i8: rng.nextInt(-128, 128), u8: rng.nextInt(0, 256), i16: -300, u16: 65535,
      i32: rng.nextUint() | 0, u32: rng.nextUint(), f32: nextFloat(), f64: nextFloat(), vec2: { y: nextFloat() },
      color: { a: nextFloat() }, entity: b, string: pickRandom(TEXTS), resource: pickRandom(["", "res://orc.png"]),
      mode: pickRandom(["idle", "run", "fly"]), list: [1, rng.nextInt(-9, 9)], track: pickRandom(tracks),
    }); // prettier-ignore
    const creations = [
      () => world.create(),
      () => world.create(LocalTransform({ pos: { x: nextFloat() } }), Every(createEveryValues())),
      () => rng.nextInt(0, 4) === 0 && world.createMany(rng.nextInt(0, 300), Every(createEveryValues()), Stunned),
    ];
    const changes = [
      () => world.destroy(a),
      () => world.destroyMany(liveEntities.filter(() => rng.nextInt(0, 3) === 0)),
      () => world.set(a, Every, createEveryValues()),
      () => world.set(a, Name, { value: pickRandom(TEXTS) + rng.nextInt(0, 9) }),
      () => world.set(a, Team, { id: rng.nextInt(0, 3), motto: pickRandom(TEXTS), curve: pickRandom(curves) }),
      () => world.add(a, pickRandom([Stunned, DisabledTag, LocalTransform])),
      () => world.remove(a, pickRandom(ATTACHABLE)),
      () => [Every, Stunned].forEach((c) => world.has(a, c) && world.setEnabled(a, c, rng.nextInt(0, 2) === 1)),
      () => world.children(a).length === 0 && a !== b && world.set(a, Parent, { value: b }),
      () => world.buffer(a, Item).push({ count: rng.nextInt(0, 256), name: pickRandom(TEXTS), owner: b }),
      () => world.hasBuffer(a, Item) && world.buffer(a, Item).clear(),
      () => world.relate(a, pickRandom([Likes, Likes, Carried]), b),
      () => world.instantiate(a),
      () => world.setSingleton(Score, { points: nextFloat(), leader: a, track: pickRandom(tracks) }),
      () => world.send(Hit, { damage: rng.nextRange(0, 9), target: a }),
      () => world.update(rng.nextRange(0, 0.04)),
      () => world.rng.nextUint(),
      () => {
        world.add(a, Brain);
        const mind = world.get(a, Brain);
        mind.mood = nextFloat();
        mind.goals.push({ $: pickRandom(TEXTS), when: undefined, path: Float32Array.of(nextFloat()) });
        mind.memory.set(b, new Set([7n]));
      },
    ];
    pickRandom(liveEntities.length === 0 ? creations : [...creations, ...changes])();
  }
}

/** Its outcome depends on row order, both kinds of random numbers, the free list and the events. */
const Simulate = system("kit.Simulate", {
  group: "fixedStep",
  onUpdate(state) {
    state.query(write(Every)).forEach((every, entity) => {
      every.i32 = state.rng.nextUint() | 0;
      if ((every.i32 & 127) === 0) state.world.send(Hit, { damage: 1, target: entity });
    });
    state.commands.create(LocalTransform({ pos: { y: state.world.rng.nextFloat() } }));
  },
});
const TakeHits = system("kit.TakeHits", {
  onUpdate(state) {
    for (const { target } of state.read(Hit)) if (state.world.isAlive(target)) state.world.destroy(target);
    state.world.setSingleton(Score, { points: state.rng.nextFloat() });
  },
});

export function addSystems(world) {
  world.addSystem(Simulate);
  world.addSystem(TakeHits);
  return world;
}

export function createRandomWorld(seed, stepCount = 60) {
  const world = addSystems(new World({ name: "kit", seed }));
  applyRandomChanges(world, new Random(seed + 1), stepCount);
  return world;
}

export function describeWorld(world) {
  const entities = world.entities().map((entity) => ({
    entity,
    components: ATTACHABLE.map((c) => [
      c === Brain ? describeMind(world.tryGet(entity, c)) : world.tryGet(entity, c),
      world.isEnabled(entity, c),
    ]),
    items: world.hasBuffer(entity, Item) ? [...world.buffer(entity, Item)] : undefined,
    links: [Likes, Carried].map((kind) => [world.targets(entity, kind), world.sources(kind, entity)]),
    children: world.children(entity),
  }));
  const singletons = [Score, EcsTime, FixedConfig].map((s) => world.hasSingleton(s) && world.getSingleton(s));
  const order = [...world.query().entities()];
  return { entities, singletons, order, count: world.count(), tick: world.tick, rng: world.rng.state };
}

function describeMind(mind) {
  return mind && { calm: mind.isCalm(), mood: mind.mood, goals: [...mind.goals], memory: new Map(mind.memory) };
}

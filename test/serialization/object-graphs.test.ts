import { readFileSync } from "node:fs";
import * as ecs from "godotecs";
import { EntityScene, Parent, Random, World, loadWorld, saveWorld, saveWorldJson, spawnSceneMany } from "godotecs";
import { describe, expect, it } from "vitest";

let typeCount = 0;
const defineObject = (factory, options) => ecs.objectComponent(`graph.Type${typeCount++}`, factory, options);

function restoreIntoNewWorld(world) {
  const copy = new World();
  copy.restore(world.snapshot());
  return copy;
}

const worldCopiers = {
  "a snapshot": restoreIntoNewWorld,
  "a binary save": (world) => loadWorld(saveWorld(world)),
  "a JSON save": (world) => loadWorld(saveWorldJson(world)),
};

/** Each returns a copy of the instance of `entity`. */
const instanceCopiers = {
  instantiate: (world, entity, Type) => world.get(world.instantiate(entity), Type),
  instantiateMany: (world, entity, Type) => world.get(world.instantiateMany(entity, 2)[1], Type),
  spawnSceneMany(world, entity, Type) {
    const scene = new EntityScene();
    scene.addEntity([Type(world.get(entity, Type))]);
    return world.get(spawnSceneMany(world, scene, 2)[1], Type);
  },
  ...Object.fromEntries(
    Object.entries(worldCopiers).map(([name, copy]) => [name, (world, entity, Type) => copy(world).get(entity, Type)]),
  ),
};

const DAMAGE = 1;

class ArrowBrain {
  hp = 10;
  hit = () => void (this.hp -= DAMAGE);
}

class BoundBrain {
  constructor() {
    this.hp = 10;
    this.hit = this.hit.bind(this);
  }
  hit() {
    this.hp--;
  }
}

class NestedBrain {
  hp = 10;
  actions = [{ run: () => this.hp-- }];
  hit() {
    this.actions[0].run();
  }
}

class PrivateBrain {
  #hp = 10;
  get hp() {
    return this.#hp;
  }
  hit() {
    this.#hp--;
  }
}

class ParameterBrain {
  constructor(damage) {
    this.hp = 10;
    this.hit = () => (this.hp -= damage);
  }
}

function createAliasBrain() {
  const brain = { hp: 10, hit: () => brain.hp-- };
  return brain;
}

function createClosureBrain() {
  let hp = 10;
  return {
    get hp() {
      return hp;
    },
    hit: () => hp--,
  };
}

function createMethodBrain() {
  return {
    hp: 10,
    hit() {
      this.hp--;
    },
  };
}

describe.each(Object.entries(instanceCopiers))("a copy through %s", (_route, copyInstance) => {
  it.each([
    ["an arrow function", () => new ArrowBrain()],
    ["a bound method", () => new BoundBrain()],
    ["a nested arrow function", () => new NestedBrain()],
    ["a closure over the instance", createAliasBrain],
    ["a method of an object literal", () => createMethodBrain()],
  ])("acts on itself with %s", (_label, factory) => {
    const [world, Brain] = [new World(), defineObject(factory)];
    const entity = world.create(Brain);
    world.get(entity, Brain).hit();
    const copy = copyInstance(world, entity, Brain);
    copy.hit();
    expect([world.get(entity, Brain).hp, copy.hp]).toEqual([9, 8]);
  });

  it.each([
    ["private fields", () => new PrivateBrain()],
    ["nested private fields", () => ({ brains: [new PrivateBrain()] })],
    ["a variable of the factory", createClosureBrain],
    ["a variable of a function that the factory calls", () => createClosureBrain()],
    ["a constructor parameter", () => new ParameterBrain(1)],
    [
      "a variable in a default parameter",
      () => {
        const damage = Math.random();
        return { getDamage: (value = damage) => value };
      },
    ],
    [
      "a variable that is bound to a function",
      () => {
        const counter = { count: 0 };
        const increment = (target) => ++target.count;
        return { increment: increment.bind(null, counter) };
      },
    ],
    ["a WeakMap", () => ({ cache: new WeakMap() })],
    ["an arrow function that the factory does not create", () => ({}), (bag) => (bag.pet = new ArrowBrain())],
    [
      "a named closure assigned later",
      () => ({ hp: 1 }),
      (brain) => {
        brain.onHit = function getHp() {
          return brain.hp;
        };
      },
    ],
    [
      "a closure that is assigned later and calls another closure",
      () => ({ hp: 1 }),
      (brain) => {
        const getHp = () => brain.hp;
        const isAlive = () => getHp() > 0;
        brain.onHit = isAlive;
      },
    ],
    ["a closure assigned later", () => ({ hp: 1 }), (brain) => (brain.onHit = () => brain.hp)],
  ])("is rejected with %s, and changes nothing", (_label, factory, edit = () => {}) => {
    const [world, Brain] = [new World(), defineObject(factory)];
    const entity = world.create(Brain);
    edit(world.get(entity, Brain));
    const checksum = world.checksum();
    expect(() => copyInstance(world, entity, Brain)).toThrow(/E414|E407/);
    expect(world.checksum()).toBe(checksum);
  });

  it("uses save and load for private fields", () => {
    const load = (hp) => {
      const brain = new PrivateBrain();
      while (brain.hp > hp) brain.hit();
      return brain;
    };
    const [world, Brain] = [new World(), defineObject(() => new PrivateBrain(), { save: ({ hp }) => hp, load })];
    const entity = world.create(Brain);
    world.get(entity, Brain).hit();
    expect(copyInstance(world, entity, Brain).hp).toBe(9);
  });

  it("lacks deleted properties and cleared callbacks, and leaves the factory's constants unchanged", () => {
    class Stats {
      speed = 1;
    }
    const defaults = new Stats();
    const [world, Unit] = [
      new World(),
      defineObject(() => ({ key: 1, stats: defaults, onHit: () => 1, run: () => 2 })),
    ];
    const entity = world.create(Unit);
    const unit = Object.assign(world.get(entity, Unit), {
      stats: Object.assign(new Stats(), { speed: 5 }),
      onHit: null,
    });
    delete unit.key;
    const copy = copyInstance(world, entity, Unit);
    expect(["key" in copy, copy.onHit, copy.run(), copy.stats.speed, defaults.speed]).toEqual([false, null, 2, 5, 1]);
  });
});

/** Numbers each object in the order of a traversal, so that equal results mean equal structure and equal sharing. */
function describeGraph(roots) {
  const ids = new Map();
  const getId = (value) => {
    if (typeof value !== "object") return value;
    if (!ids.has(value)) ids.set(value, `#${ids.size}`);
    return ids.get(value);
  };
  const description = [roots.map(getId)];
  for (const value of ids.keys()) {
    const members =
      Symbol.iterator in value
        ? [...value].flat(value instanceof Map ? 1 : 0)
        : Object.entries(value)
            .sort(([a], [b]) => a.localeCompare(b))
            .flat();
    description.push([value.constructor.name, ...members.map(getId)]);
  }
  return description;
}

describe.each(Object.entries(worldCopiers))("%s", (_route, copyWorld) => {
  class Node {
    slot = 0;
  }
  const Holder = defineObject(() => ({ node: new Node() }));

  it.each(Array.from({ length: 10 }, (_, seed) => seed))("keeps a random graph across entities (seed %i)", (seed) => {
    const [world, random] = [new World(), new Random(seed + 1)];
    const entities = world.createMany(6, Holder);
    const roots = entities.map((entity) => world.get(entity, Holder));
    const objects = [...roots, ...roots.map(({ node }) => node), {}, {}, [], [], new Map(), new Set()];
    const pickObject = () => objects[random.nextUint() % objects.length];
    for (let edge = 0; edge < 40; edge++) {
      const [owner, member] = [pickObject(), pickObject()];
      if (owner instanceof Map) owner.set(pickObject(), member);
      else if (owner instanceof Set) owner.add(member);
      else if (Array.isArray(owner)) owner.push(member);
      else owner[`edge${edge}`] = member;
    }
    const copy = copyWorld(world);
    const copiedRoots = entities.map((entity) => copy.get(entity, Holder));
    expect(describeGraph(copiedRoots)).toEqual(describeGraph(roots));
    expect(copiedRoots.filter((root) => roots.includes(root))).toEqual([]);
    expect(copy.checksum()).toBe(world.checksum());
  });

  it("keeps a chain of 20,000 instances", () => {
    const world = new World();
    const entities = world.createMany(20_000, Holder);
    entities.slice(1).forEach((entity, index) => (world.get(entities[index], Holder).next = world.get(entity, Holder)));
    const copy = copyWorld(world);
    expect(copy.get(entities.at(-2), Holder).next).toBe(copy.get(entities.at(-1), Holder));
  });
});

it("a snapshot rejects an arrow function that belongs to another instance", () => {
  const [world, Brain] = [new World(), defineObject(() => new ArrowBrain())];
  const [first, second] = world.createMany(2, Brain).map((entity) => world.get(entity, Brain));
  first.hit = second.hit;
  expect(() => world.snapshot()).toThrow(/E414.*another instance/);
});

it("instantiate shares objects inside the copied group, and refers to instances outside it", () => {
  const [world, Bag] = [new World(), defineObject(() => ({}))];
  const [root, outsider] = world.createMany(2, Bag);
  const child = world.create(Bag, Parent({ value: root }));
  const bytes = Buffer.alloc(4);
  Object.assign(world.get(root, Bag), { chest: {}, friend: world.get(outsider, Bag), bytes, view: bytes.subarray(2) });
  world.get(child, Bag).chest = world.get(root, Bag).chest;
  const copy = world.instantiate(root);
  const bag = world.get(copy, Bag);
  bag.view[0] = 7;
  expect(bag.chest).toBe(world.get(world.children(copy)[0], Bag).chest);
  expect(bag.chest).not.toBe(world.get(root, Bag).chest);
  expect(bag.friend).toBe(world.get(outsider, Bag));
  expect([bag.bytes[2], bytes[2]]).toEqual([7, 0]);
});

it.each(["format-1-objects.save", "format-1-objects.json"])("loads the objects of %s", (name) => {
  class Pouch {
    coins = 0;
    isRich = () => this.coins > 5;
  }
  const factory = () => ({ pouch: new Pouch(), spares: [new Pouch()], stock: { rope: 1 }, seen: new Map() });
  const Bag = ecs.objectComponent("fixture.Bag", factory);
  const world = loadWorld(readFileSync(new URL(`fixtures/${name}`, import.meta.url)));
  const { pouch, spares, stock, seen } = world.get(world.entities()[0], Bag);
  expect([pouch.isRich(), spares[0].isRich(), spares[0].coins, stock]).toEqual([true, false, 2, { axe: 2, $: -0 }]);
  expect(seen).toEqual(new Map([["cave", [new Date(5), Float32Array.of(NaN, 1)]]]));
});

it("instantiate shares a later assigned method, factory constant or function without free variables", () => {
  const chase = (brain) => brain.hp - DAMAGE;
  class StateBrain {
    hp = 10;
    states = { chase };
    flee() {
      return this.hp + DAMAGE;
    }
  }
  const [world, Brain] = [new World(), defineObject(() => new StateBrain())];
  const entity = world.create(Brain);
  const brain = world.get(entity, Brain);
  for (const state of [brain.flee, chase, ({ hp }) => Math.abs(hp)]) {
    brain.state = state;
    expect(world.get(world.instantiate(entity), Brain).state).toBe(state);
  }
});

it.each([[[1]], [new Map()], [new Set()]])("a save rejects a named property of the collection %o", (items) => {
  const [world, Bag] = [new World(), defineObject(() => ({}))];
  world.create(Bag({ items: Object.assign(items, { cursor: 1 }) }));
  expect(() => saveWorld(world)).toThrow(/E407.*items is a collection with named properties/);
});

describe("state behind a prototype that the factory creates", () => {
  function createWithClass() {
    let count = 0;
    class Counter {
      increment() {
        return ++count;
      }
    }
    return new Counter();
  }
  const createWithPrototype = () => ({ stats: Object.create({ hits: [] }) });

  it.each([
    [createWithClass, /closure over the variable "count"/],
    [createWithPrototype, /inherits "hits"/],
  ])("is rejected by copies and saves: %o", (factory, reason) => {
    const world = new World();
    const entity = world.create(defineObject(factory));
    expect(() => world.instantiate(entity)).toThrow(new RegExp(`E414.*${reason.source}`));
    expect(() => world.snapshot()).toThrow(/E414/);
    expect(() => saveWorld(world)).toThrow(new RegExp(`E407.*${reason.source}`));
    expect(world.count()).toBe(1);
  });

  it("is copied through the save and load options", () => {
    const load = (count) => {
      const counter = createWithClass();
      for (let index = 0; index < count; index++) counter.increment();
      return counter;
    };
    const [world, Counter] = [new World(), defineObject(createWithClass, { save: () => 2, load })];
    expect(world.get(world.instantiate(world.create(Counter)), Counter).increment()).toBe(3);
  });

  it("does not include a stateless class or a prototype that all instances share", () => {
    const defaults = { tags: ["orc"] };
    const Unit = defineObject(() => {
      class Stats {
        hp = 4;
        getDoubled() {
          return this.hp * 2;
        }
      }
      return { stats: new Stats(), options: Object.create(defaults) };
    });
    const world = new World();
    const copy = world.get(world.instantiate(world.create(Unit)), Unit);
    expect([copy.stats.getDoubled(), copy.options.tags]).toEqual([8, ["orc"]]);
  });
});

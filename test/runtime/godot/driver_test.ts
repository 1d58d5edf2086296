import { Engine } from "godot";
import { World, system } from "godotecs";
import { activeWorld, plainCallable, popWorld, pushWorld, whenReady } from "godotecs/godot";

const state = { updates: 0, delta: 0, world: "", throws: false, ready: 0 };

const ThrowingSystem = system("test.Throws", {
  onUpdate() {
    if (state.throws) throw new Error("The system broke.");
  },
});
const CountingSystem = system("test.Counts", {
  after: [ThrowingSystem],
  onUpdate({ delta, world }) {
    Object.assign(state, { updates: state.updates + 1, delta, world: world.name });
  },
});
World.default.addSystem(ThrowingSystem);
World.default.addSystem(CountingSystem);

const level = new World({ name: "level" });
level.addSystem(CountingSystem);
whenReady(() => state.ready++);

Engine.set_meta(
  "state",
  plainCallable((changes = {}) => Object.assign(state, changes)),
);
Engine.set_meta(
  "use_level",
  plainCallable((isActive) => ((isActive ? pushWorld : popWorld)(level), activeWorld() === level)),
);

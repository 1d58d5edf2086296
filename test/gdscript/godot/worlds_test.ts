import { Callable, Engine } from "godot";
import { type World, component, field, system } from "godotecs";
import { onEachWorld } from "godotecs/godot";

const Fuel = component("game.Fuel", { litresLeft: field.f32(5) });
const worlds: World[] = [];

onEachWorld((world) => {
  worlds.push(world);
  world.addSystem(
    system("game.Burn", {
      onUpdate: (state) =>
        state
          .query(Fuel)
          .entities()
          .forEach((e) => world.set(e, Fuel, { litresLeft: 0 })),
    }),
  );
});

Engine.set_meta(
  "open_worlds",
  Callable.create(() => worlds.filter((world) => !world.isDisposed).length),
);

import { BoxMesh, Engine, type MultiMeshInstance3D, type SceneTree, ResourceLoader } from "godot";
import { FixedConfig, LocalTransform, PrevTransform, Velocity, World, addBuiltins, component, field } from "godotecs";
import { pushWorld, readPacked } from "godotecs/godot";
import type { DrawParams } from "./suite.ts";
import type { Benchmark } from "../../harness/types.ts";

const STEP = 1 / 64;
const Tint = component("Tint", { value: field.color({ r: 1, g: 0.5, b: 0.25, a: 1 }) });

export default async function ({ count, smooth }: DrawParams): Promise<Benchmark> {
  // Lets the driver's frame end. No other follows, so only `run` updates the world.
  await Promise.resolve();
  const world = new World();
  addBuiltins(world);
  pushWorld(world);
  world.setSingleton(FixedConfig, { targetHz: 1 / STEP });
  // Half a step is always left over, to be interpolated.
  world.update(STEP / 2);
  const velocity = Velocity({ value: { x: 0, y: 2, z: -1 } });
  for (let x = 0; x < count; x++) {
    world.create(LocalTransform({ pos: { x } }), velocity, ...(smooth ? [PrevTransform, Tint] : []));
  }

  const script = ResourceLoader.load("res://addons/godotecs/drawing/ecs_multimesh_3d.gd")!;
  const node = script.call("new") as MultiMeshInstance3D & { redraw(): void };
  node.set("mesh", new BoxMesh());
  node.set("color_field", smooth ? "Tint.value" : "");
  (Engine.get_main_loop() as SceneTree).root!.add_child(node);
  return {
    run() {
      world.update(STEP);
      node.redraw();
    },
    result: () => [
      node.multimesh!.visible_instance_count,
      ...readPacked(node.multimesh!.buffer, (floats) => Array.from(floats.subarray(smooth ? -16 : -12))),
    ],
  };
}

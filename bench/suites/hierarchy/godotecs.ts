import { FixedConfig, LocalTransform, Parent, Velocity, World, WorldTransform, addBuiltins } from "godotecs";
import type { ForestParams } from "./suite.ts";
import type { Benchmark } from "../../harness/types.ts";

export default function ({ count, size, branching }: ForestParams): Benchmark {
  const world = new World();
  addBuiltins(world);
  world.setSingleton(FixedConfig, { targetHz: 1 });
  for (let created = 0; created < count; created += size) {
    const tree = [world.create(LocalTransform, WorldTransform, Velocity({ value: { x: 1 } }))];
    for (let i = 1; i < size; i++) {
      tree.push(
        world.create(LocalTransform({ pos: { y: 1 } }), Parent({ value: tree[Math.floor((i - 1) / branching)] })),
      );
    }
  }
  return {
    run: () => world.update(1),
    result() {
      const sums = [0, 0];
      world.query(WorldTransform).forEach(({ pos }) => {
        sums[0] += pos.x;
        sums[1] += pos.y;
      });
      return sums;
    },
  };
}

import { LocalTransform, Random, job, loadWorld, saveWorld, saveWorldJson, write } from "godotecs";
import { createRandomWorld, applyRandomChanges, addSystems } from "./random-world.ts";

const swirlJob = job((t, dt) => {
  t.pos.y += Math.sin(t.pos.x + t.pos.z) * dt;
  t.pos.z = Math.sqrt(t.pos.y) + 1;
});

/**
 * Returns the checksums of worlds after jobs, a rollback and both save formats. They must be equal in every runtime.
 */
export function replay() {
  return [1, 2, 3].map((seed) => {
    let world = createRandomWorld(seed, 80);
    world.createMany(3000, LocalTransform({ pos: { x: seed } }));
    world.query(write(LocalTransform)).run(swirlJob, 0.5);
    world.query(write(LocalTransform)).schedule({ batchSize: 128 }, swirlJob, 0.25);
    const snapshot = world.snapshot(world.snapshot());
    world.step();
    world.restore(snapshot);
    world = addSystems(
      loadWorld(seed === 1 ? Uint8Array.from(saveWorld(loadWorld(saveWorldJson(world)))) : saveWorld(world)),
    );
    applyRandomChanges(world, new Random(seed), 10);
    return world.checksum().toString(16);
  });
}

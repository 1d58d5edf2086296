import { World } from "godotecs";
import { createPopulatedWorld, summarizeWorld } from "../saves/godotecs.ts";
import type { SnapshotParams } from "./suite.ts";
import type { Benchmark } from "../../harness/types.ts";

function createRestoredWorld(snapshot: ReturnType<World["snapshot"]>): World {
  const world = new World();
  world.restore(snapshot);
  return world;
}

export function snapshot({ count, allocates }: SnapshotParams): Benchmark {
  const world = createPopulatedWorld(count);
  let saved = new World().snapshot();
  return {
    run: () => void (saved = world.snapshot(allocates ? undefined : saved)),
    result: () => summarizeWorld(createRestoredWorld(saved)),
  };
}

export function restore({ count, allocates }: SnapshotParams): Benchmark {
  const world = createPopulatedWorld(count);
  const saved = world.snapshot(allocates ? undefined : world.snapshot());
  world.destroy(world.entities()[0]);
  return { run: () => world.restore(saved), result: () => summarizeWorld(world) };
}

/** As many bytes as the snapshot holds, between two ordinary arrays. */
export function copy({ count }: SnapshotParams): Benchmark {
  const world = createPopulatedWorld(count);
  const from = new Uint8Array(world.snapshot().byteLength).fill(1);
  const to = new Uint8Array(from.length);
  return { run: () => to.set(from), result: () => (to.includes(0) ? [] : summarizeWorld(world)) };
}

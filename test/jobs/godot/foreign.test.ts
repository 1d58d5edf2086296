import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compileKernel } from "../../../scripts/setup/clang.ts";
import { buildGameBundle, createCheckoutProject, runGodot } from "../../support/godot/engine.ts";
import { withSourceFile } from "../../support/runtimes.ts";

const GAME_SOURCE = `
  import { FileAccess } from "godot";
  import { World, component, configureThreads, field, foreignJob, write } from "godotecs";
  configureThreads({ count: 2 });
  const divide = foreignJob(FileAccess.get_file_as_bytes("res://kernels.wasm").to_array_buffer(), "divide");
  const A = component("A", { n: field.i32(12) });
  const world = new World();
  const [first] = world.createMany(20000, A);
  for (const by of [4, 0]) {
    const handle = world.query(write(A)).schedule({ batchSize: 1 }, divide, by);
    while (!handle.isCompleted);
    try { handle.complete(); console.log("got", world.get(first, A).n); } catch (error) { console.log("got", error.code); }
  }`;

test("a C kernel runs on a worker inside Godot, where its trap is an error and not a crash", async () => {
  const project = await createCheckoutProject();
  writeFileSync(join(project, "kernels.wasm"), await compileKernel(join(import.meta.dirname, "../foreign/kernels.c")));
  writeFileSync(join(project, "idle.gd"), "extends SceneTree\n");
  await withSourceFile(GAME_SOURCE, (entry) => buildGameBundle({ entry, outfile: join(project, "foreign.js") }));
  const { exitCode, stdout, errors } = await runGodot(project, [
    "--script",
    "res://idle.gd",
    "--quit-after",
    "2",
    "--",
    "--game-bundle=res://foreign.js",
  ]);
  expect([exitCode, errors, stdout.match(/^got .*/gm)]).toEqual([0, [], ["got 3", "got E121"]]);
}, 600_000);

import { once } from "node:events";
import { chmodSync, lstatSync, readFileSync, readdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { Health, World, loadWorldFile, saveWorldFile } from "godotecs";
import { expect, it } from "vitest";
import { bundleProgram } from "../support/runtimes.ts";
import { createScratchDirectory } from "../support/scratch.ts";

const saverBundle = await bundleProgram(`
  import { Health, World, saveWorldFile } from "godotecs";
  const worlds = [100_000, 150_000].map((count) => {
    const world = new World();
    world.set(world.createMany(count, Health)[0], Health, { value: 1, max: 1 });
    return world;
  });
  for (let round = 0; ; round++) {
    saveWorldFile(worlds[round % 2], process.argv[2]);
    if (round === 1) console.log("saving");
  }
`);

function createSmallSave(files = {}) {
  const [directory, world] = [createScratchDirectory(files), new World()];
  world.create(Health);
  saveWorldFile(world, join(directory, "slot.save"));
  return { directory, world, path: join(directory, "slot.save") };
}

it("leaves the old save or the new one when the process is killed at any time", async () => {
  const { path } = createSmallSave();
  for (let round = 0; round < 20; round++) {
    const child = execa(process.execPath, [saverBundle, path], { reject: false, timeout: 280_000 });
    await once(child.stdout, "data");
    await setTimeout(round);
    child.kill("SIGKILL");
    expect((await child).signal).toBe("SIGKILL");
    const world = loadWorldFile(path);
    expect([100_000, 150_000]).toContain(world.count());
    world.dispose();
  }
}, 120_000);

it("leaves the old save intact, and no temporary file, when the disk is full", async () => {
  const { directory, path } = createSmallSave();
  const script = 'trap "" XFSZ; ulimit -f 64; exec "$@"';
  const { stderr } = await execa("sh", ["-c", script, "sh", process.execPath, saverBundle, path], {
    reject: false,
    timeout: 280_000,
  });
  expect(stderr).toMatch(/E408.*EFBIG/);
  expect([loadWorldFile(path).count(), readdirSync(directory)]).toEqual([1, ["slot.save"]]);
});

it("leaves the old save intact in a read-only directory", async () => {
  const { directory, path } = createSmallSave();
  chmodSync(path, 0o666);
  chmodSync(directory, 0o555);
  // Root ignores permissions, so the child process runs as the user nobody.
  const options = {
    reject: false,
    timeout: 280_000,
    input: readFileSync(saverBundle),
    uid: process.getuid() === 0 ? 65534 : undefined,
  };
  const { stderr } = await execa(process.execPath, ["--input-type=module", "-", path], options);
  chmodSync(directory, 0o755);
  expect(stderr).toMatch(/E408.*EACCES/);
  expect(loadWorldFile(path).count()).toBe(1);
});

it("creates directories, follows a symbolic link, selects JSON by extension, and removes stale temporary files", () => {
  const { directory, world, path } = createSmallSave({ "slot.save.abcd1234.draft": "", "slot.save.notes": "" });
  utimesSync(`${path}.abcd1234.draft`, 0, 0);
  symlinkSync(path, join(directory, "link"));
  world.create();
  saveWorldFile(world, join(directory, "link"));
  saveWorldFile(world, join(directory, "new/slot.JSON"));
  expect([lstatSync(join(directory, "link")).isSymbolicLink(), loadWorldFile(path).count()]).toEqual([true, 2]);
  expect(JSON.parse(readFileSync(join(directory, "new/slot.JSON"), "utf8")).entities).toHaveLength(2);
  expect(readdirSync(directory).sort()).toEqual(["link", "new", "slot.save", "slot.save.notes"]);
  expect(() => loadWorldFile(directory)).toThrow("E409");
  expect(() => saveWorldFile(world, directory)).toThrow("E408");
});

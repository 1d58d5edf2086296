import { execa } from "execa";
import { expect, test } from "vitest";
import { createScratchDirectory } from "../support/scratch.ts";

const runStart = (...flags) => execa("npm", ["start", "--silent", "--", "--headless", ...flags], { timeout: 280_000 });

test("npm start runs the swarm in Godot, and ends with its line of JSON", async () => {
  const { stdout } = await runStart("--frames", "300");
  const report = JSON.parse(stdout.split("\n").at(-1));
  expect(Object.keys(report)).toEqual(["entities", "frames", "ms_per_frame", "runtime", "backend"]);
  expect(report).toMatchObject({ entities: 100_000, frames: 300 });
  expect(report.ms_per_frame).toBeGreaterThan(0);
  if (report.runtime !== "godotjs") expect(report).toMatchObject({ runtime: "host", backend: "wasm-simd" });
});

test("--entities sets the size of the swarm", async () => {
  const { stdout } = await runStart("--frames", "1", "--entities", "7");
  expect(JSON.parse(stdout.split("\n").at(-1))).toMatchObject({ entities: 7, frames: 1 });
});

test.each([
  ["missing", "E204", "the swarm", []],
  ["broken", "E205", "the swarm", []],
  ["broken", "E205", "another script", ["--script", "QUIT"]],
])("a %s bundle reports only %s and a non-zero exit from %s", async (name, code, _, flags) => {
  const directory = createScratchDirectory({ "broken.js": "let let;", "quit.gd": "extends SceneTree" });
  const engineFlags = [
    "--headless",
    "--quit-after",
    "5",
    ...flags.map((flag) => flag.replace("QUIT", `${directory}/quit.gd`)),
  ];
  const args = ["run", "--silent", "godot", "--", ...engineFlags, "--", `--game-bundle=${directory}/${name}.js`];
  const { exitCode, stderr } = await execa("npm", args, { reject: false, timeout: 280_000 });
  expect(exitCode).toBe(1);
  expect(stderr.match(/ERROR: \S+/g)).toEqual([`ERROR: ${code}:`]);
});

import { execa } from "execa";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");

const INTERNAL_MEMBERS = {
  World: ["state", "queries", "scheduler"],
  Snapshot: ["contents"],
  Archetype: ["store", "layout", "addresses"],
  CommandBuffer: ["pending"],
  ComponentType: ["options", "lanes", "retired"],
  DynamicBuffer: ["address", "resize"],
  EntityScene: ["revision"],
  Random: ["high", "low"],
  System: ["hooks", "author"],
};

const CONSUMER = `
import * as ecs from "godotecs";
const world = new ecs.World();
new ecs.CommandBuffer().playback(world);
world.restore(world.snapshot());
ecs.system("Requires", { requires: world.query(ecs.Health), onUpdate() {} });
${Object.entries(INTERNAL_MEMBERS)
  .flatMap(([type, members]) =>
    members.map((member) => `// @ts-expect-error\nexport type ${type}_${member} = ecs.${type}["${member}"];`),
  )
  .join("\n")}
export type Exported = [${Object.keys(INTERNAL_MEMBERS).map((type) => `ecs.${type}`)}];
`;

async function runTsc(...args) {
  const { stdout, exitCode } = await execa("tsc", args, { preferLocal: true, reject: false, cwd: ROOT });
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 0 });
}

test("the published declarations omit internal members, and type-check with users' code", async () => {
  // Inside the repository, so that the declarations resolve their dependencies.
  mkdirSync(join(ROOT, ".cache"), { recursive: true });
  const directory = mkdtempSync(join(ROOT, ".cache/published-types-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  await runTsc("--project", "tsconfig.build.json", "--outDir", join(directory, "dist"));

  writeFileSync(join(directory, "consumer.ts"), CONSUMER);
  cpSync(join(ROOT, "test/core/schema/fixtures/types.ts"), join(directory, "schema.ts"));
  cpSync(join(ROOT, "test/jobs/fixtures/types.ts"), join(directory, "jobs.ts"));
  const paths = { godotecs: ["./dist/entry/index.d.ts"], "godotecs/godot": ["./dist/entry/godot.d.ts"] };
  const config = {
    extends: "../../tsconfig.json",
    compilerOptions: { paths, skipLibCheck: false },
    include: ["*.ts", "../../types", "../../examples/**/*.ts"],
  };
  writeFileSync(join(directory, "tsconfig.json"), JSON.stringify(config));
  await runTsc("--noEmit", "--project", directory);
});

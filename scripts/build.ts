import { buildDist } from "./build-dist.ts";
import { logProgress, runCommand } from "./setup/errors.ts";
import { prepareProject } from "./setup/project.ts";

await runCommand(async () => {
  await prepareProject();
  await buildDist();
  logProgress("Built dist/ and addons/godotecs");
});

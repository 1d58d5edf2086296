// Runs before every other script. It is plain JavaScript, because an older Node cannot load the TypeScript ones.
import { readFileSync } from "node:fs";

const { engines } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const minimumMajor = Number(engines.node.replace(">=", ""));
if (parseInt(process.versions.node) < minimumMajor) {
  console.error(
    `E193: GodotECS needs Node ${minimumMajor} or later, and ${process.execPath} is ${process.version}. Install Node ${minimumMajor} and run the command again.`,
  );
  process.exitCode = 1;
}

// `npm run docs`: rewrites the API reference in docs/reference/ from the source's doc comments.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createNpmCommand } from "../setup/arguments.ts";
import { logProgress, runCommand } from "../setup/errors.ts";
import { ROOT } from "../setup/paths.ts";
import { listGeneratedPages, listUndocumented, readApi, renderReference } from "./reference.ts";

createNpmCommand("run docs").description("Rewrites the API reference from the source's doc comments.").parse();

await runCommand(async () => {
  const api = await readApi();
  const pages = await renderReference(api);
  for (const path of listGeneratedPages()) rmSync(join(ROOT, path));
  for (const [path, text] of pages) {
    mkdirSync(dirname(join(ROOT, path)), { recursive: true });
    writeFileSync(join(ROOT, path), text);
  }
  logProgress(`Wrote ${pages.size} pages in docs/reference.`);
  const undocumented = listUndocumented(api);
  for (const location of undocumented) logProgress(`No doc comment: ${location}`);
  return Number(undocumented.length > 0);
});

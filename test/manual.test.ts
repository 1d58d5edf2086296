// The manual is complete: its links resolve, the README lists its pages, and it has the terms that users search for.
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../scripts/setup/paths.ts";

const PAGES = globSync("docs/**/*.md", { cwd: ROOT }).map((path) => path.replaceAll(sep, "/"));

const readProse = (page) => readFileSync(join(ROOT, page), "utf8").replace(/^ *```[^]*?^ *```/gm, "");
const listLinks = (text) => [...text.replace(/`[^`\n]*`/g, "").matchAll(/\]\(([^)\s]+)\)/g)].map((match) => match[1]);

/** The anchors that GitHub creates for the headings. A repeated one gets the suffix -1, -2 and so on. */
function listAnchors(page) {
  const slugs = [...readProse(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlierCount = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlierCount > 0 ? `${slug}-${earlierCount}` : slug;
  });
}

function isBrokenLink(page, link) {
  if (/^https?:/.test(link)) return false;
  const [file, anchor] = link.split("#");
  const target = file ? join(dirname(page), file) : page;
  return !existsSync(join(ROOT, target)) || (anchor !== undefined && !listAnchors(target).includes(anchor));
}

test.each(["README.md", "CHANGELOG.md", ...PAGES])("the links of %s resolve", (page) => {
  expect(listLinks(readProse(page)).filter((link) => isBrokenLink(page, link))).toEqual([]);
});

test("a link to a missing page or heading is broken", () => {
  const links = listLinks(
    "[a](docs/guide/jobs.md#the-subset) [`b`](docs/guide/jobs.md#subset) ![c](docs/work.png) [d](#licence)",
  );
  expect(links.map((link) => isBrokenLink("README.md", link))).toEqual([false, true, true, false]);
});

test("the README or the API index lists every page", () => {
  const listed = [
    ...listLinks(readProse("README.md").split("## The manual")[1]),
    ...listLinks(readProse("docs/reference/api.md")).map((link) => `docs/reference/${link}`),
  ];
  expect(PAGES.filter((page) => !listed.includes(page))).toEqual([]);
});

test.each([
  ["iteration", "queries"],
  ["change detection", "queries"],
  ["fixed timestep", "systems"],
  ["deterministic", "snapshots"],
  ["migration", "saves"],
  ["frustum", "rendering"],
  ["pathfinding", "navigation"],
])('a search for "%s" finds the guide to %s', (term, page) => {
  expect(readProse(`docs/guide/${page}.md`).toLowerCase()).toContain(term);
});

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { PAGES, readPage } from "../support/manual.ts";

const proseOf = (page) => readPage(page).replace(/^```.*?^```/gms, "");
const exists = (path) => existsSync(join(PACKAGE_ROOT, path));

/** As GitHub makes them. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g), ([, target, anchor]) => ({
    page,
    path: target ? posix.join(posix.dirname(page), target) : page,
    anchor,
  }));

test("every relative link leads to a file, and to a heading in it", () => {
  const links = PAGES.flatMap(linksOf);
  expect(links.length).toBeGreaterThan(50);
  const leads = ({ path, anchor }) => exists(path) && (!anchor || anchorsOf(path).includes(anchor));
  expect(links.filter((link) => !leads(link))).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const linked = linksOf("README.md").map(({ path }) => path);
  expect(PAGES.filter((page) => page.startsWith("docs/") && !linked.includes(page))).toEqual([]);
});

test("every file and folder of the source that a page names is there", () => {
  const source =
    /`((?:room|durable-objects|worker|web|cli|games|scripts|bench|test)\/[\w./-]*(?:\.tsx?|\/))`/g;
  const named = PAGES.flatMap((page) => Array.from(proseOf(page).matchAll(source), ([, path]) => path));
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((path) => !exists(path))).toEqual([]);
});

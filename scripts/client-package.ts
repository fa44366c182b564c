import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import manifest from "../package.json" with { type: "json" };
import { bundleStandalone } from "./bundles.ts";
import { gatherDeclarations } from "./declarations.ts";

/*
 * `tickreel-client`: the client and the recorder, as a package with no dependencies. It is made from the same source
 * as `tickreel/client` and `tickreel/recorder`, with their libraries and those libraries' types inside.
 */

/** By the path under which the package exports it. */
const ENTRY_POINTS = {
  ".": { name: "client", source: "client/index.ts" },
  "./recorder": { name: "recorder", source: "recorder/index.ts" },
  "./recorder/node": { name: "recorder-node", source: "recorder/node.ts" },
};

const README = `# tickreel-client

The parts of Tickreel that run in your own page or server, with no dependencies.

\`\`\`ts
import { connect, mountView } from "tickreel-client";             // the same as tickreel/client
import { field, httpSink, observe } from "tickreel-client/recorder"; // tickreel/recorder
import { fileSink } from "tickreel-client/recorder/node";         // tickreel/recorder/node
\`\`\`

The manual comes with the \`tickreel\` package: see \`docs/your-own-site.md\` and \`docs/other-servers.md\` there.
The licences of the libraries that are bundled here are in \`NOTICES.txt\`.
`;

const declarationOf = (source: string): string => source.replace(/\.ts$/, ".d.ts");

function packageJson(): string {
  const exports = Object.entries(ENTRY_POINTS).map(([path, { name, source }]) => [
    path,
    { types: `./types/${declarationOf(source)}`, default: `./${name}.js` },
  ]);
  const fields = {
    name: "tickreel-client",
    version: manifest.version,
    description: "Tickreel's client and recorder, with no dependencies.",
    type: "module",
    sideEffects: false,
    engines: manifest.engines,
    exports: { ...Object.fromEntries(exports), "./package.json": "./package.json" },
  };
  return `${JSON.stringify(fields, null, 2)}\n`;
}

async function licenceOf(library: string): Promise<string> {
  const folder = join(PACKAGE_ROOT, "node_modules", library);
  const file = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${library} is bundled, but has no licence file`);
  return `${library}\n\n${await readFile(join(folder, file), "utf8")}`;
}

/** Writes the package into `folder`. `types` holds the declarations of Tickreel's source. */
export async function buildClientPackage(folder: string, types: string): Promise<void> {
  const entries = Object.values(ENTRY_POINTS);
  const { files, libraries } = await bundleStandalone(
    Object.fromEntries(entries.map(({ name, source }) => [name, source])),
  );
  const declarations = await gatherDeclarations(
    types,
    entries.map(({ source }) => declarationOf(source)),
  );
  const contents: [path: string, contents: string | Uint8Array][] = [
    ...files,
    ...[...declarations].map(([path, text]): [string, string] => [join("types", path), text]),
    ["package.json", packageJson()],
    ["README.md", README],
    ["NOTICES.txt", (await Promise.all(libraries.map(licenceOf))).join("\n\n")],
  ];
  await rm(folder, { recursive: true, force: true });
  for (const [path, data] of contents) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), data);
  }
}

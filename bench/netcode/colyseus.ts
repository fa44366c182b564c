import { execFileSync, fork } from "node:child_process";
import { existsSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import type { Description } from "../../room/abi/description.ts";
import type { Client } from "./play.ts";
import { type SlowLink, slowLinkTo } from "./slow-link.ts";

const FOLDER = join(PACKAGE_ROOT, "bench/netcode/colyseus");

export interface ColyseusSumo {
  link: SlowLink;
  join(): Promise<Client>;
  close(): void;
}

/** Sumo on Colyseus 0.18, behind a slow link. `float` is the type of its numbers; Colyseus's "number" is a float32. */
export async function startColyseusSumo(
  description: Description,
  float: "float64" | "number",
): Promise<ColyseusSumo> {
  if (!existsSync(join(FOLDER, "node_modules")))
    execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], {
      cwd: FOLDER,
      stdio: "pipe",
    });
  Object.assign(globalThis, { WebSocket });
  const client: { join(url: string, description: Description): Promise<Client> } = await import(
    pathToFileURL(join(FOLDER, "client.js")).href
  );
  const server = fork(join(FOLDER, "server.js"), [join(PACKAGE_ROOT, "games/sumo"), float]);
  // Colyseus sends a message of its own first.
  const port = await new Promise((resolve, reject) => {
    server.on("message", (sent: AddressInfo) => sent.port && resolve(sent.port));
    server.on("exit", () => reject(new Error("the Colyseus server did not start")));
  });
  const link = await slowLinkTo(`http://127.0.0.1:${port}`);
  return {
    link,
    join: () => client.join(link.url, description),
    close() {
      link.close();
      server.disconnect();
    },
  };
}

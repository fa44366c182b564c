import { Console } from "node:console";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Command } from "commander";
import { createMcpServer } from "../../analysis/mcp/server.ts";
import type { Archive } from "../../analysis/mcp/tool.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { exploringArchive } from "../mcp/exploring-archive.ts";
import { fileArchive } from "../mcp/file-archive.ts";
import { platformArchive } from "../mcp/platform-archive.ts";
import { SourceCache } from "../mcp/source-cache.ts";
import { connect } from "../platform/connect.ts";
import { SqlWorkspace } from "../sql/workspace.ts";
import { type PlatformOptions, withExamples, withPlatform } from "../terminal/options.ts";
import { warn } from "../terminal/output.ts";

async function loadFolder(folder: string): Promise<Sandbox & { build: Build }> {
  const { loadOwnGame } = await import("../sources/own-game.ts");
  const { sandbox, build } = await loadOwnGame(folder);
  return { ...sandbox, build };
}

const probe: Archive["probe"] = async (options) => {
  const [probes, { workerdSandbox }] = await Promise.all([
    import("../../analysis/probe/probe.ts"),
    import("../sandbox/workerd.ts"),
  ]);
  return probes.probe({ ...options, isolate: workerdSandbox });
};

/** Serves until stdin ends, and then answers what has been asked, so that requests may be piped in. */
async function serveArchive(archive: Archive): Promise<void> {
  let asked: Promise<unknown> = Promise.resolve();
  const track = <T>(answer: Promise<T>): Promise<T> => {
    asked = Promise.allSettled([asked, answer]).then(() => {});
    return answer;
  };
  const { sql, link, bugs, explore } = archive;
  const tracked: Archive = {
    list: (filters) => track(archive.list(filters)),
    read: (id, work) => track(archive.read(id, work)),
    sql: sql && ((...asked) => track(sql(...asked))),
    link: link && ((...asked) => track(link(...asked))),
    bugs: bugs && ((game) => track(bugs(game))),
    explore: explore && ((request) => track(explore(request))),
    loadFolder,
    probe,
  };
  // Stdout belongs to the protocol, and a game from `loadFolder` may print.
  globalThis.console = new Console(process.stderr);
  const ended = once(process.stdin, "end");
  // The SDK drops the requests in flight when its input ends, so it gets one that never does.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  serveStdio(() => createMcpServer(tracked), { transport: new StdioServerTransport(input) });
  if (process.stdin.isTTY) warn("Serving MCP on stdin and stdout, for a coding agent. Ctrl-D ends it.");
  await ended;
  await setImmediate();
  await asked;
}

async function serve(files: string[], options: PlatformOptions): Promise<void> {
  const cache = new SourceCache();
  const platform = connect(options);
  const workspace = new SqlWorkspace(platform);
  try {
    const archive =
      files.length > 0
        ? await fileArchive(files, cache, workspace)
        : platformArchive(platform, cache, workspace);
    await serveArchive(exploringArchive(archive, (file) => fileArchive([file], cache, workspace)));
  } finally {
    workspace.close();
    await Promise.all([cache.close(), platform.close()]);
  }
}

export function register(program: Command): void {
  const command = program
    .command("mcp")
    .description("Let a coding agent ask about sessions: serves the MCP tools over stdio")
    .argument("[file...]", ".tickreel files to serve, instead of a platform's sessions");
  withExamples(withPlatform(command), "mcp", "mcp bug.tickreel").action(serve);
}

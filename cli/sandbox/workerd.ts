import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { Agent, request as httpRequest, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { concatBytes } from "@noble/hashes/utils.js";
import { messageOf, TickreelError } from "../../room/errors.ts";
import type { Build } from "../../room/sandbox/build.ts";
import { guestModules } from "../../room/sandbox/guest-modules.ts";
import { type PortReply, type PortRequest, portSandbox } from "../../room/sandbox/port.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { decodeMessage, encodeMessage } from "../../room/sandbox/wire.ts";
import { PACKAGE_ROOT } from "../package-root.ts";
import { Miniflare, NoOpLog, Response } from "../platform/miniflare.ts";
import { tuneRuntimes } from "../platform/tuning.ts";
import { CALL_DEADLINE_MS, pastDeadline } from "./deadline.ts";

export interface WorkerdSandbox extends Sandbox {
  /** Stops the runtime. Until then, it keeps this process alive. */
  close(): Promise<void>;
  /** Whether it was closed, or cut off at a deadline. */
  stopped(): boolean;
}

async function startRuntime(build: Build): Promise<Miniflare> {
  const guestScript = await readFile(join(PACKAGE_ROOT, "dist/sandbox-guest.txt"), "utf8");
  tuneRuntimes();
  const runtime = new Miniflare({
    compatibilityDate: build.info.compatibilityDate,
    modules: guestModules(build, guestScript).map(([path, contents]) => ({
      type: typeof contents === "string" ? "ESModule" : "CompiledWasm",
      path,
      // Decoded base64 is never in shared memory.
      contents: contents as string | Uint8Array<ArrayBuffer>,
    })),
    outboundService: () => new Response("a game has no network", { status: 403 }),
    // Miniflare's usual way in passes through a Worker of its own, and costs several times as much a call.
    unsafeDirectSockets: [{ host: "127.0.0.1" }],
    cf: false,
    log: new NoOpLog(),
    // What a stranger's code prints must reach neither the terminal nor the output of `--json`.
    handleRuntimeStdio(stdout: NodeJS.ReadableStream, stderr: NodeJS.ReadableStream) {
      stdout.resume();
      stderr.resume();
    },
  });
  try {
    await runtime.ready;
    return runtime;
  } catch (cause) {
    await runtime.dispose().catch(() => {});
    throw new TickreelError("invalid-build", `build ${build.info.hash} did not start: ${messageOf(cause)}`, {
      cause,
    });
  }
}

async function post(url: URL, agent: Agent, body: Uint8Array): Promise<ArrayBuffer> {
  const request = httpRequest(url, { method: "POST", agent });
  let response: IncomingMessage;
  try {
    [response] = await once(request.end(body), "response");
  } catch (error) {
    // workerd may close an idle connection just as it is used again. It has then not read the request.
    if (request.reusedSocket) return post(url, agent, body);
    throw error;
  }
  const chunks: Buffer[] = [];
  await once(
    response.on("data", (chunk) => chunks.push(chunk)),
    "end",
  );
  return concatBytes(...chunks).buffer;
}

/** Runs a build in a workerd of its own, with no network and no files. It is for one from a file or a server. */
export async function workerdSandbox(build: Build, deadlineMs = CALL_DEADLINE_MS): Promise<WorkerdSandbox> {
  const runtime = await startRuntime(build);
  const url = await runtime.unsafeGetDirectURL();
  const agent = new Agent({ keepAlive: true });
  let closing: Promise<void> | undefined;
  let stuck: TickreelError | undefined;

  function close(): Promise<void> {
    closing ??= runtime.dispose().finally(() => agent.destroy());
    return closing;
  }

  async function port(request: PortRequest): Promise<PortReply> {
    const deadline = setTimeout(() => {
      stuck = pastDeadline(deadlineMs);
      void close();
    }, deadlineMs);
    try {
      // The guest script wrote it.
      return decodeMessage(await post(url, agent, encodeMessage(request))) as PortReply;
    } catch (cause) {
      throw stuck ?? new TickreelError("unavailable", `the sandbox stopped: ${messageOf(cause)}`, { cause });
    } finally {
      clearTimeout(deadline);
    }
  }

  return { ...portSandbox(port, build.info), close, stopped: () => closing !== undefined };
}
